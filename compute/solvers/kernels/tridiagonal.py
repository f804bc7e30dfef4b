"""Read a spectrum's summaries off a symmetric tridiagonal matrix without finding the spectrum.

Each is a recurrence along the diagonal d and off-diagonal e, run for many shifts at once so that it
fills the SIMD lanes. Together they cost a few per cent of LAPACK's `dsterf`.

The pivots of T - σ = L D Lᵀ are p_i = d_i - σ - e_{i-1}²/p_{i-1}. For real σ, as many are negative
as there are eigenvalues under σ (Sylvester's law of inertia). For imaginary σ their product is the
determinant in Coulson's integral.

    Golub and Van Loan, Matrix Computations, chapter 8.
    Coulson, On the calculation of the energy in unsaturated hydrocarbon molecules, Proc. Cambridge
    Philos. Soc. 36 (1940).
"""

import math

import numpy as np

from ingest.graph import Array
from ingest.jit import inner, jit

_SECTIONS = 8
_TINY = 1e-150


@jit()
def count_below(d: Array, e: Array, shifts: Array) -> Array:
    """Sturm's count of the eigenvalues under each shift, with multiplicity."""
    pivots, counts = np.empty(len(shifts)), np.empty(len(shifts), np.int64)
    for s in range(len(shifts)):
        pivots[s], counts[s] = 1, 0
    for i in range(len(d)):
        d_i, square = d[i], e[i - 1] ** 2 if i else 0.0
        for s in range(len(shifts)):
            pivot = d_i - shifts[s] - square / pivots[s]
            pivots[s] = pivot if pivot != 0 else _TINY
            counts[s] += pivot < 0
    return counts


@jit()
def spectral_bound(d: Array, e: Array) -> float:
    diagonal, beside = 0.0, 0.0
    for each in d:
        diagonal = max(diagonal, abs(each))
    for each in e:
        beside = max(beside, abs(each))
    return diagonal + 2 * beside


@jit()
def _multisect(d: Array, e: Array, ranks: Array, bound: float, rounds: int) -> Array:
    middles, shifts, width = np.zeros(len(ranks)), np.empty(len(ranks) * _SECTIONS), 2 * bound
    for _ in range(rounds):
        width /= _SECTIONS + 1
        for s in range(len(shifts)):
            shifts[s] = middles[s // _SECTIONS] + (s % _SECTIONS - (_SECTIONS - 1) / 2) * width
        counts = count_below(d, e, shifts)
        for s in range(len(shifts)):
            if s % _SECTIONS == 0:
                middles[s // _SECTIONS] = shifts[s] - width / 2
            if counts[s] <= ranks[s // _SECTIONS]:
                middles[s // _SECTIONS] = shifts[s] + width / 2
    return middles


def eigenvalues(d: Array, e: Array, ranks: list[int], digits: int) -> Array:
    """The eigenvalues of the given ranks, 0 being the least, to `digits` of the spectral bound."""
    rounds = math.ceil(digits / math.log10(_SECTIONS + 1))
    return _multisect(d, e, np.array(ranks), spectral_bound(d, e), rounds)


@jit()
def unit_top_eigenvector(d: Array, e: Array, top: float, digits: int) -> Array:
    """The eigenvector of `top`, as found by `eigenvalues` to that many digits.

    It is inverse iteration from just above the top, where no pivoting is needed.
    """
    n, shift = len(d), top + spectral_bound(d, e) * 10.0 ** (1.0 - digits)
    pivots, x = np.empty(n), np.empty(n)
    for i in range(n):
        pivots[i] = shift - d[i] - (e[i - 1] ** 2 / pivots[i - 1] if i else 0.0)
        # These signs are the top eigenvector's (Perron), so the start cannot miss it.
        x[i] = x[i - 1] * math.copysign(1.0, e[i - 1]) if i else 1.0
    for _ in range(3):
        for i in range(1, n):
            x[i] += e[i - 1] / pivots[i - 1] * x[i - 1]
        square = 0.0
        for i in range(n - 1, -1, -1):
            x[i] = (x[i] + (e[i] * x[i + 1] if i < n - 1 else 0.0)) / pivots[i]
            square += x[i] ** 2
        for i in range(n):
            x[i] *= 1 / math.sqrt(square)
    return x


@jit()
def top_pair(d: Array, e: Array) -> tuple[float, float, Array]:
    """The top eigenvalue, its gap to the next, and its eigenvector, in one call."""
    m = len(d)
    if m == 1:
        return d[0], np.inf, np.ones(1)
    second, top = _multisect(d, e, np.array([m - 2, m - 1]), spectral_bound(d, e), 13)
    return top, top - second, unit_top_eigenvector(d, e, top, 12)


@inner()
def _log_determinants(d: Array, e: Array, ys: Array) -> Array:
    """log |det(1 + i T/y)| for each y, from the pivots of its LDLᵀ factorisation.

    At large y each |pivot|² is near 1, so their product is kept as its excess over 1.
    """
    re, im, scale = np.zeros(len(ys)), np.zeros(len(ys)), 1 / ys  # of the last pivot's inverse
    excess, logs = np.zeros(len(ys)), np.zeros(len(ys))
    for i in range(len(d)):
        d_i, square = d[i], e[i - 1] ** 2 if i else 0.0
        for s in range(len(ys)):
            coupling = square * scale[s] ** 2
            a, b = coupling * re[s], d_i * scale[s] + coupling * im[s]  # the pivot is 1 + a + ib
            rise = a * (2 + a) + b * b
            re[s], im[s] = (1 + a) / (1 + rise), -b / (1 + rise)
            excess[s] += rise * (1 + excess[s])
        if i % 4 == 3 or i == len(d) - 1:
            for s in range(len(ys)):
                if excess[s] > 1e50 or i == len(d) - 1:  # four more factors might overflow
                    logs[s] += math.log1p(excess[s]) / 2
                    excess[s] = 0.0
    return logs


@jit()
def energy(d: Array, e: Array, digits: int) -> float:
    """Σ|λ| by Coulson's integral, (2/π) ∫ log |det(1 + i T/y)| dy, to about `digits` digits."""
    square = 0.0
    for i in range(len(d)):
        square += d[i] ** 2 + (2 * e[i - 1] ** 2 if i else 0.0)
    if square == 0:
        return 0.0
    step = math.pi**2 / (digits * math.log(10) + 2)
    # Above `top` the integrand is tr T²/(2y²), whose sum over the remaining nodes is geometric.
    top = spectral_bound(d, e) * 10 ** (digits / 3)
    bottom = math.sqrt(square / len(d)) * 10.0 ** -(digits + 1.0)
    ys = np.empty(8 * math.ceil(math.log(top / bottom) / step / 8))  # in whole SIMD rows
    for s in range(len(ys)):
        ys[s] = top * math.exp(-step * s)
    integral = square / (2 * top) / math.expm1(step)
    for s, log in enumerate(_log_determinants(d, e, ys)):
        integral += ys[s] * log
    return 2 / math.pi * step * integral
