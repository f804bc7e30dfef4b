"""The correction for finite n, from the expansion in 1/k of a matrix with the model's cumulants.

Most of ΔE's change with n comes from an edge's variance being p(1 - p) and not p. That needs no
sparsity, so it is taken from the semicircle and its first corrections: their ΔE at n, less at ∞.
"""

import numpy as np

from compute.cavity.heights import heights
from ingest.graph import Array

HUGE = 10**7  # nodes for each unit of k, which pass for ∞


def shift(n: float, k: float, x: Array, q: int, further: bool | None = None) -> Array:
    """ΔE at n, less its limit. `further` says whether to take the terms in 1/k."""
    further = k >= 10 if further is None else further  # below, they are larger than the first
    near, huge = _sizes(n, k)
    at_n, limit = (_energy(each, k, np.append(x, 0), q, further) for each in (near, huge))
    gap = at_n - limit
    return np.where(x == 0, 0, (gap[:-1] - gap[-1]) * near / n)


def excess(n: float, k: float, q: int) -> float:
    """⟨E⟩ at n with no groups, less n times the energy of a node of the infinite graph."""
    (near, huge), none = _sizes(n, k), np.zeros(1)
    at_n, limit = (_energy(each, k, none, q, further=k >= 1)[0] for each in (near, huge))
    return float(at_n - near / huge * limit)


def variance(n: float, k: float, x: Array, q: int) -> Array:
    """Of a row's sum, which sets the bulk's width."""
    return k - (k * k + (q - 1) * x * x) / n


def _sizes(n: float, k: float) -> tuple[float, float]:
    """What stand for n and ∞. Past the first, a correction falls as 1/n and rounding would show."""
    huge = HUGE * (k + 1)
    return min(n, huge / 1000), huge


def _energy(n: float, k: float, x: Array, q: int, further: bool) -> Array:
    y, dy = heights(k, k, 0.4)
    size, x = n / q, x[:, None]
    inside, between = (k + (q - 1) * x) / (n - q), (k - x) / n

    def channels(of_inside: Array, of_between: Array) -> tuple[Array, Array]:
        """A cumulant's eigenvalues, on the constant vector and on each contrast of the groups."""
        own = (size - 1) * of_inside
        return own + (n - size) * of_between, own - size * of_between

    p = np.array([inside, between])
    v = p * (1 - p)
    (s2, x2), (s3, x3), (s4, _) = (
        channels(*each) for each in (v, v * (1 - 2 * p), v * (1 - 6 * v))
    )

    # With no loops, the bulk is centred on -p. Its resolvent solves G = 1/(z - s2 G).
    z = 1j * y + inside
    g = 2 / (z + z * np.sqrt(1 - 4 * s2 / z**2))
    bulk = _log_abs1p(-s2 * g / z) + _log_abs1p(inside / (1j * y)) + (s2 * g * g / 2).real
    outliers = _log_abs1p(-(k + inside) * g) + (q - 1) * _log_abs1p(-(x + inside) * g)

    if not further:
        return (n * bulk + outliers) @ dy

    # The terms of relative order 1/k: the fourth cumulant, and loops of the variances.
    def loops(s: Array) -> Array:
        return (np.log(1 - s * g * g) + s * g * g) / 2

    def d_loops(s: Array) -> Array:
        return -s * s * g**3 / (1 - s * g * g)

    rest = -n * s4 * g**4 / 4 + loops(s2) + (q - 1) * loops(x2)
    dg = -g * g / (1 - s2 * g * g)
    mean = dg * (-s4 * g**3 + (d_loops(s2) + (q - 1) * d_loops(x2)) / n)
    # An outlier feels the change in the mean resolvent, the third cumulant, and G's fluctuations.
    a, b = ((each + inside) / (1 - (each + inside) * g) for each in (k, x))
    spread, across = (s * g**4 / (1 - s * g * g) / n for s in (s2, x2))
    rest -= a * (mean + s3 * g**4) + (q - 1) * b * (mean + x3 * g**4)
    rest -= a * a * spread + (q - 1) * (a * b * (spread + across))
    rest -= (q - 1) * b * b * (q * spread + (q - 2) * across) / 2
    return (n * bulk + outliers + rest.real) @ dy


def _log_abs1p(u: Array) -> Array:
    return np.log1p(2 * u.real + abs(u) ** 2) / 2
