"""(A² + y²)⁻¹ by the sweep operator, which is Gauss-Jordan elimination for a symmetric matrix.

It takes the n³ operations of LAPACK's `potrf` and `potri`, but all as products of 16 by 16 tiles.
`tiles[J, I]` is tile (I, J), and only the lower ones are used. With U the pivot's column of tiles
and P = Rᵀ R the pivot's inverse, a sweep takes

    the pivot to -P,    its column to U P,    and the rest to M - U P Uᵀ.

All three are the one update M - W Wᵀ, with W = U Rᵀ, once the column is cleared and U has -1 in the
pivot's place. After every pivot's sweep, the matrix is -M⁻¹.

The diagonal is kept apart, in float64. Its updates all have one sign, and most are too small to
change a float32, so it would otherwise gain a bias that grows with n.

    Goodnight, A tutorial on the SWEEP operator, The American Statistician 33 (1979).
"""

import math

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from compute.solvers.kernels.band import (
    add_product,
    add_two_products,
    clear,
    kernel,
    part,
    scaled_transpose,
)
from compute.solvers.kernels.lanes import (
    WIDTH,
    aligned_empty,
    aligned_zeros,
    entry,
    row,
    set_row,
    total,
)
from ingest.graph import Array


def tiled_square(adjacency: csr_array) -> Array:
    """A² in float32, which holds these counts exactly."""
    size = 2 * math.ceil(adjacency.shape[0] / (2 * WIDTH))  # panels are swept in pairs
    tiles = aligned_zeros((size, size, WIDTH, WIDTH), np.float32)
    _count_walks(adjacency.indptr, adjacency.indices, tiles.reshape(size, -1, WIDTH))
    return tiles


@kernel
def _count_walks(indptr: Array, indices: Array, panels: Array) -> None:
    for j in range(len(indptr) - 1):
        column = panels[j // WIDTH, :, j % WIDTH]
        for middle in indices[indptr[j] : indptr[j + 1]]:
            for at in range(np.uint64(indptr[middle]), np.uint64(indptr[middle + 1])):
                column[np.uint64(indices[at])] += np.float32(1)


def negated_inverse(square: Array, y: float, dtype: DTypeLike) -> Array:
    """-(A² + y²)⁻¹ from `tiled_square`, with the upper tiles too."""
    tiles = aligned_empty(square.shape, dtype)
    np.copyto(tiles, square)
    diagonal = np.einsum("aaii->ai", square).astype(float) + y * y
    if not _sweep(tiles, diagonal, aligned_zeros((len(tiles) + 3, WIDTH, WIDTH), dtype)):
        raise np.linalg.LinAlgError(f"A² + y² is not positive definite at y = {y}")
    np.einsum("aaii->ai", tiles)[:] = diagonal
    return tiles


@part
def _inverse_factor(pivot: Array, r: Array) -> bool:
    """R = L⁻¹, where L is the pivot's Cholesky factor. The pivot is used up."""
    clear(r)
    for j in range(WIDTH):
        r[j, j] = 1
    for j in range(WIDTH):
        if not entry(pivot, j, j) > 0:
            return False
        scale = 1 / math.sqrt(entry(pivot, j, j))
        set_row(pivot, j, scale * row(pivot, j))
        set_row(r, j, scale * row(r, j))
        for i in range(j + 1, WIDTH):
            set_row(pivot, i, row(pivot, i) - entry(pivot, j, i) * row(pivot, j))
            set_row(r, i, row(r, i) - entry(pivot, j, i) * row(r, j))
    return True


@kernel
def _sweep(tiles: Array, diagonal: Array, work: Array) -> bool:
    size = len(tiles)
    w, r, x, pair = work[:size], work[size], work[size + 1], work[size + 1 :]
    for p in range(size):
        for i in range(WIDTH):
            tiles[p, p, i, i], diagonal[p, i] = diagonal[p, i], 0
        if not _inverse_factor(tiles[p, p], x):
            return False
        scaled_transpose(r, x, 1.0)
        clear(w)
        scaled_transpose(w[p], x, -1.0)
        for i in range(size):
            if i < p:
                scaled_transpose(x, tiles[i, p], 1.0)
                add_product(w[i], x, r)
            elif i > p:
                add_product(w[i], tiles[p, i], r)
            clear(tiles[min(i, p), max(i, p)])
            for j in range(WIDTH):
                diagonal[i, j] -= total(row(w[i], j) * row(w[i], j))

        for turn in range(0, size, 2):
            j = turn if p % 2 else size - 2 - turn  # to start on what is still in the cache
            scaled_transpose(pair[0], w[j], -1.0)
            scaled_transpose(pair[1], w[j + 1], -1.0)
            for i in range(j, size):
                add_two_products(tiles[j, i], tiles[j + 1, i], w[i], pair)
    for j in range(size):
        for i in range(j + 1, size):
            scaled_transpose(tiles[i, j], tiles[j, i], 1.0)
    return True
