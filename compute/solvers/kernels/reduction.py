"""Reduce a sparse symmetric matrix to a tridiagonal one with the same eigenvalues."""

from dataclasses import dataclass
from threading import Thread

import numpy as np
from numpy.typing import DTypeLike

from compute import machine
from compute.solvers.kernels.band import reduce_to_band, undo_band
from compute.solvers.kernels.chase import chase, reflector_count, undo_chase
from compute.solvers.kernels.lanes import WIDTH, aligned_empty, aligned_zeros
from ingest.graph import Array
from ingest.jit import jit

NODES_A_THREAD = 200  # with fewer, a thread costs more than it saves


@dataclass(frozen=True)
class Tridiagonal:
    """T = Uᵀ A U, with diagonal d and off-diagonal e in float64."""

    d: Array
    e: Array

    def restore(self, y: Array) -> Array:
        """Without U at hand, an eigenvector stays in T's basis."""
        return y


@dataclass(frozen=True)
class Reduction(Tridiagonal):
    """With U, kept as reflectors."""

    tiles: Array
    factors: Array
    reflectors: Array

    def restore(self, y: Array) -> Array:
        """U y: an eigenvector of T as an eigenvector of A."""
        z = aligned_zeros((len(self.factors) + 1, WIDTH), self.tiles.dtype)
        undo_chase(self.reflectors, y, z)
        undo_band(self.tiles, self.factors, z[:-1].ravel(), z[:2].copy())
        return z.ravel()[: len(y)].astype(np.float64)


def tridiagonalize(
    indptr: Array, indices: Array, weights: Array, start: Array, dtype: DTypeLike
) -> Reduction:
    """Reduce the CSR matrix A so that the first column of U is parallel to `start`."""
    n = len(start)
    size = -(-n // WIDTH)
    tiles = aligned_zeros((size + 2, size, WIDTH, WIDTH), dtype)
    panels = tiles.reshape(size + 2, size * WIDTH, WIDTH)
    panels[0, :n, 0] = start
    _scatter(indptr, indices, weights, panels[1:])

    threads = min(n // NODES_A_THREAD, machine.threads()) if n >= 2 * NODES_A_THREAD else 1
    spare = aligned_zeros((5 + 2 * threads, size + 3, WIDTH, WIDTH), dtype)
    (below, factors, u, diagonal, right), w = spare[:5], spare[5 : 5 + threads]
    arrays = tiles, below, factors, u, w, spare[5 + threads :], np.zeros(2, np.int64)
    for _ in range(threads - 1):
        Thread(target=reduce_to_band, args=arrays).start()
    reduce_to_band(*arrays)

    diagonal[:size] = tiles.reshape(-1, WIDTH, WIDTH)[size :: size + 1][:size]
    right[: size - 1] = below[1:size].transpose(0, 2, 1)
    reflectors = aligned_empty((reflector_count(n), WIDTH), dtype)
    d, e = np.empty((2, n))
    used = chase(diagonal, right, reflectors, d, e, u[0])
    return Reduction(d, e[:-1], tiles, factors[:size], reflectors[:used])


@jit()
def _scatter(indptr: Array, indices: Array, weights: Array, panels: Array) -> None:
    for j in range(len(indptr) - 1):
        for at in range(indptr[j], indptr[j + 1]):
            if indices[at] // WIDTH >= j // WIDTH:
                panels[j // WIDTH, indices[at], j % WIDTH] = weights[at]
