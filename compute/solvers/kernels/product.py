"""A sparse matrix times several vectors at once, which lie side by side in SIMD lanes.

The product is bound by fetching its operands, so the extra lanes cost little.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from compute.solvers.kernels.lanes import row_like
from ingest.graph import Array
from ingest.jit import inner, jit

MOST_REPEATS = 1.5  # the mean weight up to which listing the repeats is quicker
SPARE = 1


class Pattern(NamedTuple):
    starts: Array
    columns: Array
    weights: Array | None


def lay_out(matrix: csr_array, precision: str, compact: bool = False) -> tuple[Array, Pattern]:
    """Each node's new number, and the matrix. Weights are dropped or narrowed where exact.

    A multigraph with few repeats lists each of them. With `compact`, a small graph's columns take
    16 bits, and so half the cache.
    """
    indptr, data = matrix.indptr, matrix.data
    total, whole, narrow = _weight_kinds(data)
    index = np.uint16 if compact and len(indptr) <= 2**16 else np.uint32
    if whole and total <= MOST_REPEATS * len(data):
        counts, weights = data if total > len(data) else None, None
    else:
        counts, weights = None, np.empty(len(data), "float32" if narrow else precision)
    columns = np.empty((len(data) if counts is None else int(total)) + SPARE, index)
    number, starts = _by_degree(indptr, matrix.indices, data, counts is not None, columns, weights)
    return number, Pattern(starts, columns[:-SPARE], weights)


@jit(fastmath={"reassoc"})
def _weight_kinds(weights: Array) -> tuple[float, bool, bool]:
    """Their sum, whether all are counts, and whether float32 holds them all."""
    total, whole, narrow = 0.0, True, True
    for at in range(len(weights)):
        total += weights[at]
        whole &= (weights[at] >= 1) & (np.floor(weights[at]) == weights[at])
        narrow &= np.float32(weights[at]) == weights[at]
    return total, whole, narrow


@jit()
def _by_degree(
    indptr: Array, indices: Array, data: Array, repeat: bool, columns: Array, weights: Array | None
) -> tuple[Array, Array]:
    """Renumber the nodes by row length, which makes the product's inner loop predictable.

    Fills the columns and any weights, and gives each node's new number and the rows' starts.
    """
    n, longest = len(indptr) - 1, 0
    lengths = np.empty(n, np.int64)
    for i in range(n):
        length = indptr[i + 1] - indptr[i]
        for at in range(indptr[i], indptr[i + 1] if repeat else 0):
            length += int(data[at]) - 1
        lengths[i], longest = length, max(longest, length)
    cursor = np.zeros(longest + 2, np.int64)
    for length in lengths:
        cursor[length + 1] += 1
    for length in range(longest):
        cursor[length + 1] += cursor[length]
    number, order = np.empty(n, np.uint32), np.empty(n, np.uint32)
    for i in range(n):
        number[i], order[cursor[lengths[i]]] = cursor[lengths[i]], i
        cursor[lengths[i]] += 1

    starts, end, one = np.zeros(n + 1, np.uint32), np.uint64(0), np.uint64(1)
    for new in range(n):
        i = order[new]
        for at in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            columns[end] = j = number[np.uint32(indices[at])]
            if weights is not None:
                weights[end] = data[at]
            if repeat:
                columns[end + one] = j  # kept only if it is needed, with no branch to mispredict
                for further in range(np.uint64(2), np.uint64(data[at])):
                    columns[end + further] = j
            end += np.uint64(data[at]) if repeat else one
        starts[new + 1] = end
    return number, starts


@inner(forceinline=True)
def _term(x: Array, columns: Array, weights: Array | None, at: np.uint64, zero: Array) -> Array:
    if weights is None:
        return row_like(zero, x, columns[at])
    return weights[at] * row_like(zero, x, columns[at])


@inner(forceinline=True)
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
