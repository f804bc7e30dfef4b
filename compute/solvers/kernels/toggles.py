"""What toggling each pair of nodes does to log |det(iy - A)|, from one dense inverse.

With M = (A² + y²)⁻¹, the resolvent is G = (iy - A)⁻¹ = -(A + iy) M. M and G may be float32, but
everything made from them is float64: rounding the toggles biases the controls. The graph is simple.

Adding ε = ±1 to A_ij and A_ji is a change of rank two. By the matrix determinant lemma, and by
Woodbury's identity for u = G s once an edge is taken out,

    det after/det before = (1 - ε G_ij)² - G_ii G_jj,
    u_i → [(1 + G_ij) u_i - G_ii u_j] / [(1 + G_ij)² - G_ii G_jj].
"""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import DTypeLike
from scipy.linalg import lapack
from scipy.sparse import csr_array

from compute.solvers.kernels.band import Array
from ingest.jit import jit
from ingest.models.blocks import Runs

_MANTISSA, _ONE = (1 << 52) - 1, 1023 << 52  # the bit patterns of a float64
_RUN = 1000  # this many mantissas, each under 2, cannot overflow their product
_CHOLESKY = {"float32": (lapack.spotrf, lapack.spotri), "float64": (lapack.dpotrf, lapack.dpotri)}


def shifted_inverse(square: Array, y: float, dtype: DTypeLike) -> Array:
    """(A² + y²)⁻¹ by Cholesky's method."""
    matrix = square.astype(dtype)
    matrix.ravel()[:: len(matrix) + 1] += y * y
    factor, invert = _CHOLESKY[matrix.dtype.name]
    _, failed = factor(matrix.T, lower=True, overwrite_a=True, clean=False)
    if failed or invert(matrix.T, lower=True, overwrite_c=True)[1]:
        raise np.linalg.LinAlgError(f"A² + y² is not positive definite at y = {y}")
    _mirror(matrix)
    return matrix


@jit()
def _mirror(matrix: Array) -> None:
    n = len(matrix)
    for left in range(0, n, 16):  # a strip at a time, to read each cache line once
        for i in range(left, n):
            for j in range(left, min(left + 16, i)):
                matrix[i, j] = matrix[j, i]


def dense_square(adjacency: csr_array) -> Array:
    """A² in float32, which holds these counts exactly."""
    square = np.zeros(adjacency.shape, np.float32)
    _count_walks(adjacency.indptr, adjacency.indices, square)
    return square


@jit()
def _count_walks(indptr: Array, indices: Array, square: Array) -> None:
    for i in range(len(square)):
        for j in indices[indptr[i] : indptr[i + 1]]:
            for end in indices[indptr[j] : indptr[j + 1]]:
                square[i, end] += 1


# These two formulas take numbers here, and whole arrays on a device.
@register_jitable(forceinline=True)
def determinant_ratio(g_ij: Any, g_ii: Any, g_jj: Any, sign: float) -> Any:
    """det(iy - A) after adding `sign` to the pair ij, over det(iy - A) before."""
    return (1 - sign * g_ij) * (1 - sign * g_ij) - g_ii * g_jj


@register_jitable(error_model="numpy")
def cavity_product(g_ij: Any, g_ii: Any, g_jj: Any, u_i: Any, u_j: Any) -> Any:
    """Re u_i u_j, where u = G s, once the edge ij is taken out."""
    removed = determinant_ratio(g_ij, g_ii, g_jj, -1.0)
    product = ((1 + g_ij) * u_i - g_ii * u_j) * ((1 + g_ij) * u_j - g_jj * u_i)
    return (product / (removed * removed)).real


@jit(fastmath={"reassoc", "contract"})
def _sum_additions(re: Array, m: Array, y: float, g_ii: complex, g_re: Array, g_im: Array) -> float:
    """Σ_j log |ratio| for adding each pair ij in a run of a row.

    A product of mantissas and a sum of exponents vectorise, and logarithms do not.
    """
    product, exponent = 1.0, np.int64(0)
    for j in range(len(re)):
        ratio = determinant_ratio(complex(re[j], -y * m[j]), g_ii, complex(g_re[j], g_im[j]), 1.0)
        bits = np.float64(ratio.real**2 + ratio.imag**2).view(np.int64)
        exponent += (bits >> 52) - 1023
        product *= np.int64(bits & _MANTISSA | _ONE).view(np.float64)
    return (math.log(product) + exponent * math.log(2)) / 2


@jit(forceinline=True)
def _count(sums: Array, toggle: float, centred: float, dp: float) -> None:
    sums[0] += dp * toggle
    sums[1] += centred * toggle
    sums[2] += centred * np.sign(dp) * toggle


@jit()
def toggle_sums(
    indptr: Array, indices: Array, inverse: Array, y: float, runs: Runs, u: Array
) -> Array:
    """The four sums over pairs that `Resolvents` names, at one y. u is G times the contrasts."""
    n, (starts, p, dp, _) = len(inverse), runs
    run_of = np.repeat(np.arange(len(p)), np.diff(starts))
    g_re, g_im = np.zeros(n), np.empty(n)
    for i in range(n):
        g_im[i] = -y * inverse[i, i]
        for j in indices[indptr[i] : indptr[i + 1]]:
            g_re[i] -= inverse[i, j]

    sums, re = np.zeros(4), np.empty(n, inverse.dtype)
    seen = np.zeros((len(p), u.shape[1]), np.complex128)  # u summed over each run's earlier nodes
    for i in range(n):
        neighbours, a = indices[indptr[i] : indptr[i + 1]], run_of[i]
        re[:i] = 0
        for j in neighbours:
            source = inverse[j]
            for column in range(i):
                re[column] -= source[column]

        # Treat every pair as absent, then move the edges over.
        g_ii, m = complex(g_re[i], g_im[i]), inverse[i]
        for b in range(a + 1):
            stop = min(starts[b + 1], i)
            for left in range(starts[b], stop, _RUN):
                part = slice(left, min(left + _RUN, stop))
                added = _sum_additions(re[part], m[part], y, g_ii, g_re[part], g_im[part])
                _count(sums, added, -p[a, b], dp[a, b])
            for c in range(u.shape[1]):
                sums[3] -= p[a, b] * (u[i, c] * seen[b, c]).real
        seen[a] += u[i]

        for j in neighbours:
            if j < i:
                p_ij, dp_ij = p[a, run_of[j]], dp[a, run_of[j]]
                g_ij, g_jj = complex(re[j], -y * m[j]), complex(g_re[j], g_im[j])
                for sign, centred in ((1.0, -p_ij), (-1.0, 1 - p_ij)):
                    ratio = determinant_ratio(g_ij, g_ii, g_jj, sign)
                    _count(sums, -math.log(ratio.real**2 + ratio.imag**2) / 2, centred, dp_ij)
                for c in range(u.shape[1]):
                    without = cavity_product(g_ij, g_ii, g_jj, u[i, c], u[j, c])
                    sums[3] += p_ij * (u[i, c] * u[j, c]).real + (1 - p_ij) * without
    return sums
