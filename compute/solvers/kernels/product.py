"""A sparse matrix times several vectors at once, which lie side by side in SIMD lanes.

The product is bound by fetching its operands, so the extra lanes cost little.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from compute.solvers.kernels.band import Array
from compute.solvers.kernels.lanes import row_like
from ingest.jit import jit


class Pattern(NamedTuple):
    starts: Array
    columns: Array
    weights: Array | None


def lay_out(matrix: csr_array, precision: str) -> tuple[Array, Pattern]:
    """Each node's new number, and the matrix. Weights are dropped or narrowed where exact."""
    weighted, narrow = _weight_kinds(matrix.data)
    weights = np.empty(matrix.nnz * weighted, "float32" if narrow else precision)
    given = matrix.data if weighted else None
    number, starts, columns = _by_degree(matrix.indptr, matrix.indices, given, weights)
    return number, Pattern(starts, columns, weights if weighted else None)


@jit()
def _weight_kinds(weights: Array) -> tuple[bool, bool]:
    """Whether any weight is not 1, and whether float32 holds them all."""
    weighted, wide = False, False
    for at in range(len(weights)):
        weighted |= weights[at] != 1
        wide |= np.float32(weights[at]) != weights[at]
    return weighted, not wide


@jit()
def _by_degree(
    indptr: Array, indices: Array, weights: Array | None, out: Array
) -> tuple[Array, ...]:
    """Renumber the nodes by row length, which makes the product's inner loop predictable.

    Gives each node's new number and the new pattern, and writes the weights, if any, to `out`.
    """
    n = len(indptr) - 1
    lengths = indptr[1:] - indptr[:-1]
    cursor = np.zeros(lengths.max() + 2, np.int64)
    for length in lengths:
        cursor[length + 1] += 1
    cursor = np.cumsum(cursor)
    number, starts = np.empty(n, np.uint32), np.zeros(n + 1, np.uint32)
    for i in range(n):
        number[i] = cursor[lengths[i]]
        cursor[lengths[i]] += 1
        starts[number[i] + 1] = lengths[i]
    for i in range(n):
        starts[i + 1] += starts[i]
    columns = np.empty(len(indices), np.uint32)
    for i in range(n):
        source, target = indices[indptr[i] : indptr[i + 1]], columns[starts[number[i]] :]
        for at in range(len(source)):
            target[at] = number[np.uint32(source[at])]
        if weights is not None:
            for at in range(len(source)):
                out[starts[number[i]] + at] = weights[indptr[i] + at]
    return number, starts, columns


@jit(forceinline=True)
def _term(x: Array, columns: Array, weights: Array | None, at: np.uint64, zero: Array) -> Array:
    if weights is None:
        return row_like(zero, x, columns[at])
    return weights[at] * row_like(zero, x, columns[at])


@jit(forceinline=True)
def row_product(
    x: Array, columns: Array, weights: Array | None, start: int, stop: int, zero: Array
) -> Array:
    """Four terms at a time, in a tree, so that the additions need not wait for each other."""
    total, at, one = zero, np.uint64(start), np.uint64(1)
    while at + np.uint64(4) <= stop:
        left = _term(x, columns, weights, at, zero) + _term(x, columns, weights, at + one, zero)
        at += one + one
        total += left + (
            _term(x, columns, weights, at, zero) + _term(x, columns, weights, at + one, zero)
        )
        at += one + one
    while at < stop:
        total += _term(x, columns, weights, at, zero)
        at += one
    return total
