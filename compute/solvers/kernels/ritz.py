"""The top eigenpair of the band matrix T that block Lanczos makes, and whether it has converged.

A band holds each row of T from the diagonal on. The pivots of σ - T = L D Lᵀ are found for 16
shifts σ at once: as many are negative as there are eigenvalues above σ (Sylvester's law of
inertia). If y is an eigenvector of T, its Ritz pair has the residual |β_{m+1} y_m|, where y_m is
its last block.
"""

import math

import numpy as np

from compute.solvers.kernels.lanes import QUAD, WIDTH, row, set_row
from ingest.graph import Array
from ingest.jit import inner, jit

BAND = QUAD + 1
ABSENT = -1e200  # on the diagonal, it keeps a row out of every eigenpair that matters
TOLERANCE = 7e-5  # on each residual, and so on each eigenvalue
VECTOR_ERROR = 5e-3  # a residual over the gap bounds the angle (Davis and Kahan)
# A start that is not random may settle at once, on an eigenvalue that is not the top. So nothing
# may hide this many tolerances higher, unless a random start has under this part of a usual share.
MARGIN, LEAST_SHARE = 30, 0.1


@jit()
def fill_band(alphas: Array, betas: Array, steps: int, sign: float) -> tuple[Array, float]:
    """±T under a first row that is left absent, and a bound on its eigenvalues' size."""
    band, largest = np.zeros((1 + QUAD * steps, BAND)), 0.0
    band[0, 0] = ABSENT
    for m in range(1, steps + 1):
        for j in range(QUAD):
            entries, size = band[1 + QUAD * (m - 1) + j], 0.0
            for k in range(QUAD):
                if k >= j:
                    entries[k - j] = sign * alphas[m, j, k]
                if k <= j and m < steps:
                    entries[QUAD + k - j] = sign * betas[m + 1, k, j]
                size += abs(alphas[m, j, k]) + abs(betas[m + 1, k, j])
                size += abs(betas[m, j, k]) * (m > 1)
            largest = max(largest, size)
            if betas[m, j, j] == 0:
                entries[0] = ABSENT
    return band, largest


@inner()
def _eliminate(band: Array, shifts: Array, factors: Array) -> None:
    """Row i of `factors` gets D_i and the column of L under it, with a lane for each shift."""
    sigma = row(shifts, 0)
    # What the rows so far take from the next four, by row and then by distance from the diagonal.
    a0 = a1 = a2 = a3 = b0 = b1 = b2 = c0 = c1 = d0 = zero = 0 * sigma
    for i in range(len(band)):
        pivot = sigma - band[i, 0] - a0
        e1, e2, e3, e4 = band[i, 1] + a1, band[i, 2] + a2, band[i, 3] + a3, band[i, 4] + zero
        inverse = -1 / pivot
        l1, l2, l3, l4 = e1 * inverse, e2 * inverse, e3 * inverse, e4 * inverse
        a0, a1, a2, a3 = b0 - l1 * e1, b1 - l1 * e2, b2 - l1 * e3, zero - l1 * e4
        b0, b1, b2 = c0 - l2 * e2, c1 - l2 * e3, zero - l2 * e4
        c0, c1, d0 = d0 - l3 * e3, zero - l3 * e4, zero - l4 * e4
        set_row(factors, BAND * i, pivot)
        set_row(factors, BAND * i + 1, l1)
        set_row(factors, BAND * i + 2, l2)
        set_row(factors, BAND * i + 3, l3)
        set_row(factors, BAND * i + 4, l4)


@inner()
def _count_above(band: Array, shifts: Array, factors: Array) -> Array:
    _eliminate(band, shifts, factors)
    counts = np.zeros(WIDTH, np.int64)
    for i in range(len(band)):
        for s in range(WIDTH):
            counts[s] += not factors[i, 0, s] > 0
    return counts


@inner()
def _just_above(band: Array, size: float, within: float, factors: Array) -> float:
    """A shift above the top eigenvalue, by multisection."""
    shifts, low, width = np.empty(WIDTH), -size, 2 * size
    while width > within:
        width /= WIDTH + 1
        for s in range(WIDTH):
            shifts[s] = low + (s + 1) * width
        for s, count in enumerate(_count_above(band, shifts, factors)):
            low = shifts[s] if count else low
    return low + width


@inner()
def _solve(factors: Array, lane: int, x: Array) -> None:
    """x = (σ - T)⁻¹ x in place. It ends in four spare zeros."""
    for i in range(len(factors)):
        x_i = x[i]
        for k in range(1, BAND):
            x[i + k] -= factors[i, k, lane] * x_i
    for i in range(len(factors) - 1, -1, -1):
        x_i = x[i] / factors[i, 0, lane]
        for k in range(QUAD, 0, -1):
            x_i -= factors[i, k, lane] * x[i + k]
        x[i] = x_i


@inner()
def _residual(beta: Array, x: Array) -> float:
    square = 0.0
    for j in range(QUAD):
        entry = 0.0
        for k in range(j, QUAD):
            entry += beta[j, k] * x[len(x) - 2 * QUAD + k]
        square += entry**2
    return math.sqrt(square)


@inner()
def _top_vector(band: Array, factors: Array) -> Array:
    """Inverse iteration, by lane 0. It starts in the first block, where a ghost has no share."""
    y = np.zeros(len(band) + QUAD)
    for i in range(BAND):
        y[i] = math.sqrt(i + 2.0) * (band[i, 0] > ABSENT)
    for _ in range(3):
        _solve(factors, 0, y)
        square = 0.0
        for each in y:
            square += each**2
        for i in range(len(y)):
            y[i] *= 1 / math.sqrt(square)
    return y


@jit()
def top_pair(
    alphas: Array,
    betas: Array,
    steps: int,
    sign: float,
    corner: float,
    link: float,
    change: float,
    border_size: float,
    tolerance: float,
    for_vector: bool,
    rounding: float,
    nodes: int,
) -> tuple[float, float, Array, float, bool]:
    """The residual over what is allowed, and then the fields of a `Ritz`.

    Four numbers make the `Border`. With no `nodes`, the start is known to hold the top eigenvector.
    """
    band, size = fill_band(alphas, betas, steps, sign)
    band[0, 0], band[0, 1], band[1, 0] = corner, link, band[1, 0] + change
    allowed, beta = max(tolerance, 10 * rounding * size), betas[steps + 1]
    factors, shifts = np.empty((len(band), BAND, WIDTH)), np.empty(WIDTH)
    top = _just_above(band, size + 2 * border_size + allowed, allowed / 30, factors)

    # Two shifts lie above the top. The others lie ever further under it, and so bound the gap.
    shifts[0], shifts[1], gap, in_gap = top + allowed / 300, top + MARGIN * allowed, 0.0, 1
    for s in range(2, WIDTH):
        shifts[s] = top - allowed / 30 * (1 + 3.0 ** (s - 2))
    for s, count in enumerate(_count_above(band, shifts, factors)):
        if count == 1:
            gap, in_gap = top - shifts[s] - allowed / 30, s - 1

    y = _top_vector(band, factors)
    residual = _residual(beta, y)
    error, doubt = residual + rounding * size / 2, 10 * rounding * border_size
    is_simple = for_vector and error + doubt * abs(y[0]) <= VECTOR_ERROR * (gap - doubt)
    if is_simple:
        allowed = max(allowed, TOLERANCE)  # a finer one serves only to part close eigenvalues
    elif for_vector and residual <= allowed:
        allowed = max(min(VECTOR_ERROR * gap, residual) / 2, allowed / 100)
    excess = residual / allowed
    if excess <= 1 and nodes:
        # The residual of conjugate gradients bounds the start's share of what is above the shift.
        x = np.zeros(len(y))
        x[2] = 1
        _solve(factors, in_gap if is_simple else 1, x)
        excess = _residual(beta, x) * math.sqrt(nodes) / LEAST_SHARE
    return excess, top, y[:-QUAD], gap, is_simple
