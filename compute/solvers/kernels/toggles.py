"""What toggling each pair of nodes does to log |det(iy - A)|, from one dense inverse.

With M = -(A² + y²)⁻¹, the resolvent is G = (iy - A)⁻¹ = (A + iy) M. M and G may be float32, but
everything made from them is float64: rounding the toggles biases the controls. The graph is simple.

Adding ε = ±1 to A_ij and A_ji is a change of rank two. By the matrix determinant lemma, and by
Woodbury's identity for u = G s once an edge is taken out,

    det after/det before = (1 - ε G_ij)² - G_ii G_jj,
    u_i → [(1 + G_ij) u_i - G_ii u_j] / [(1 + G_ij)² - G_ii G_jj].
"""

import math
from typing import Any

import numpy as np

from compute.solvers.kernels.band import kernel, part
from compute.solvers.kernels.lanes import WIDTH, entry, row, set_row
from compute.solvers.kernels.product import row_product
from ingest.graph import Array
from ingest.jit import inner
from ingest.models.blocks import Runs

_MANTISSA, _ONE = (1 << 52) - 1, 1023 << 52  # the bit patterns of a float64
_RUN = 1000  # this many mantissas, each under 2, cannot overflow their product


# These two formulas take numbers here, and whole arrays on a device.
@inner(forceinline=True)
def determinant_ratio(g_ij: Any, g_ii: Any, g_jj: Any, sign: float) -> Any:
    """det(iy - A) after adding `sign` to the pair ij, over det(iy - A) before."""
    return (1 - sign * g_ij) * (1 - sign * g_ij) - g_ii * g_jj


@inner()
def cavity_product(g_ij: Any, g_ii: Any, g_jj: Any, u_i: Any, u_j: Any) -> Any:
    """Re u_i u_j, where u = G s, once the edge ij is taken out."""
    removed = determinant_ratio(g_ij, g_ii, g_jj, -1.0)
    product = ((1 + g_ij) * u_i - g_ii * u_j) * ((1 + g_ij) * u_j - g_jj * u_i)
    square = removed * removed
    return (product.real * square.real + product.imag * square.imag) / (
        square.real**2 + square.imag**2
    )


@inner(fastmath={"reassoc", "contract"})
def _sum_additions(re: Array, m: Array, y: float, g_ii: complex, g_re: Array, g_im: Array) -> float:
    """Σ_j log |ratio| for adding each pair ij in a run of a row.

    A product of mantissas and a sum of exponents vectorise, and logarithms do not.
    """
    product, exponent = 1.0, np.int64(0)
    for j in range(len(re)):
        ratio = determinant_ratio(complex(re[j], y * m[j]), g_ii, complex(g_re[j], g_im[j]), 1.0)
        bits = np.float64(ratio.real**2 + ratio.imag**2).view(np.int64)
        exponent += (bits >> 52) - 1023
        product *= np.int64(bits & _MANTISSA | _ONE).view(np.float64)
    return (math.log(product) + exponent * math.log(2)) / 2


@inner(forceinline=True)
def _count(sums: Array, toggle: float, centred: float, dp: float) -> None:
    sums[0] += dp * toggle
    sums[1] += centred * toggle
    sums[2] += centred * ((dp > 0) - (dp < 0)) * toggle


@part
def _unpack(indptr: Array, indices: Array, panel: Array, re: Array, m: Array, tile: Array) -> None:
    """A panel's 16 columns of A M and of M, as rows. The panel stays in the cache meanwhile."""
    zero = row(tile, 0) * 0.0
    for top in range(0, len(indptr) - 1, WIDTH):
        for i in range(top, min(top + WIDTH, len(indptr) - 1)):
            product = row_product(panel, indices, None, indptr[i], indptr[i + 1], zero)
            set_row(tile, i - top, product)
        for lane in range(WIDTH):
            for i in range(WIDTH):
                re[lane, top + i], m[lane, top + i] = (
                    entry(tile, i, lane),
                    entry(panel, top + i, lane),
                )


def toggle_sums(
    indptr: Array, indices: Array, tiles: Array, y: float, runs: Runs, u: Array
) -> Array:
    """The four sums over pairs that `Resolvents` names, at one y. u is G times the contrasts."""
    n, (starts, p, dp, _) = len(u), runs
    diagonal, strips = np.zeros((2, n)), np.zeros((3, WIDTH, len(tiles) * WIDTH), tiles.dtype)
    run_of, sums = np.repeat(np.arange(len(p)), np.diff(starts)), np.zeros(4)
    seen = np.zeros((len(p), u.shape[1]), complex)  # u summed over each run's earlier nodes
    _sum_toggles(indptr, indices, tiles, y, starts, p, dp, run_of, u, seen, diagonal, strips, sums)
    return sums


@kernel
def _sum_toggles(
    indptr: Array,
    indices: Array,
    tiles: Array,
    y: float,
    starts: Array,
    p: Array,
    dp: Array,
    run_of: Array,
    u: Array,
    seen: Array,
    diagonal: Array,
    strips: Array,
    sums: Array,
) -> None:
    g_re, g_im = diagonal[0], diagonal[1]
    for i in range(len(u)):
        panel, lane = tiles[i // WIDTH], i % WIDTH
        if lane == 0:
            _unpack(indptr[: i + WIDTH + 1], indices, panel, strips[0], strips[1], strips[2])
        neighbours, a = indices[indptr[i] : indptr[i + 1]], run_of[i]
        re, m = strips[0, lane], strips[1, lane]
        g_im[i] = y * m[i]
        for j in neighbours:
            g_re[i] += entry(panel, j, lane)

        # Treat every pair as absent, then move the edges over.
        g_ii = complex(g_re[i], g_im[i])
        for b in range(a + 1):
            stop = min(starts[b + 1], i)
            for left in range(starts[b], stop, _RUN):
                js = slice(left, min(left + _RUN, stop))
                added = _sum_additions(re[js], m[js], y, g_ii, g_re[js], g_im[js])
                _count(sums, added, -p[a, b], dp[a, b])
            for c in range(u.shape[1]):
                sums[3] -= p[a, b] * (u[i, c] * seen[b, c]).real
        for c in range(u.shape[1]):
            seen[a, c] += u[i, c]

        for j in neighbours:
            if j < i:
                p_ij, dp_ij = p[a, run_of[j]], dp[a, run_of[j]]
                g_ij, g_jj = complex(re[j], y * m[j]), complex(g_re[j], g_im[j])
                for sign, centred in ((1.0, -p_ij), (-1.0, 1 - p_ij)):
                    ratio = determinant_ratio(g_ij, g_ii, g_jj, sign)
                    _count(sums, -math.log(ratio.real**2 + ratio.imag**2) / 2, centred, dp_ij)
                for c in range(u.shape[1]):
                    without = cavity_product(g_ij, g_ii, g_jj, u[i, c], u[j, c])
                    sums[3] += p_ij * (u[i, c] * u[j, c]).real + (1 - p_ij) * without
