"""What toggling each pair of nodes does to log |det(iy - A)|, from one dense inverse.

With M = (A² + y²)⁻¹, the resolvent is G = (iy - A)⁻¹ = -(A + iy) M. M and G may be float32, but
everything made from them is float64: rounding the toggles biases the controls. The graph is simple
and its nodes form two groups, the first `half` of them and the rest.
"""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import DTypeLike
from scipy.linalg import lapack
from scipy.sparse import csr_array

from compute.kernels.band import Array
from ingest.jit import jit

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


@jit()
def toggle_sums(
    indptr: Array, indices: Array, inverse: Array, y: float, half: int, u: Array
) -> tuple[Array, Array]:
    """Sum two statistics over the absent pairs and over the edges, neither depending on A_ij.

    One is D_ij, log |det| with the edge less log |det| without it. The other is Re u_i u_j with the
    edge taken out, where u = G s for the groups' signs s. Each result is indexed by
    [absent, edge][inside, outside].
    """
    n = len(inverse)
    g_re, g_im = np.zeros(n), np.empty(n)
    for i in range(n):
        g_im[i] = -y * inverse[i, i]
        for j in indices[indptr[i] : indptr[i + 1]]:
            g_re[i] -= inverse[i, j]

    toggles, cavities = np.zeros((2, 2)), np.zeros((2, 2))
    re, seen = np.empty(n, inverse.dtype), np.zeros(2, np.complex128)
    for i in range(n):
        neighbours, group = indices[indptr[i] : indptr[i + 1]], int(i >= half)
        re[:i] = 0
        for j in neighbours:
            source = inverse[j]
            for column in range(i):
                re[column] -= source[column]

        # Treat every pair as absent, then move the edges over.
        g_ii = complex(g_re[i], g_im[i])
        for other, (start, stop) in enumerate(((0, min(i, half)), (half, i))):
            cavities[0, group ^ other] += (u[i] * seen[other]).real
            for left in range(start, stop, _RUN):
                run = slice(left, min(left + _RUN, stop))
                toggles[0, group ^ other] += _sum_additions(
                    re[run], inverse[i][run], y, g_ii, g_re[run], g_im[run]
                )
        seen[group] += u[i]

        for j in neighbours:
            if j < i:
                side = group ^ int(j >= half)
                g_ij, g_jj = complex(re[j], -y * inverse[i, j]), complex(g_re[j], g_im[j])
                added = determinant_ratio(g_ij, g_ii, g_jj, 1.0)
                removed = determinant_ratio(g_ij, g_ii, g_jj, -1.0)
                toggles[0, side] -= math.log(added.real**2 + added.imag**2) / 2
                toggles[1, side] -= math.log(removed.real**2 + removed.imag**2) / 2
                cavities[0, side] -= (u[i] * u[j]).real
                cavities[1, side] += cavity_product(g_ij, g_ii, g_jj, u[i], u[j])
    return toggles, cavities
