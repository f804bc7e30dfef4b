"""The graph that every model and reader produces."""

import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
lazy import igraph
lazy import networkx

from ingest.jit import jit

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph: a symmetric matrix and, if known, each node's group and name."""

    adjacency: csr_array
    labels: Array | None = None
    names: Array | None = None

    @classmethod
    def from_edges(
        cls,
        n: int,
        edges: NDArray[np.int32],
        labels: Array | None = None,
        weights: NDArray[np.float64] | None = None,
    ) -> Graph:
        """Build a graph from distinct pairs of distinct nodes, one pair a row."""
        if weights is not None:
            half = csr_array((weights, (edges[:, 0], edges[:, 1])), shape=(n, n))
            return cls(csr_array(half + half.T), labels)
        indptr, indices = _neighbour_lists(n, edges)
        return cls(from_rows(indptr, indices), labels)

    @classmethod
    def from_multiedges(
        cls,
        n: int,
        edges: NDArray[np.int32],
        half_loops: NDArray[np.int32],
        labels: Array | None,
    ) -> Graph:
        """Repeated edges add up. A loop adds 2 to the diagonal, and a half loop 1."""
        indptr, indices = _neighbour_lists(n, edges)
        return cls(from_rows(*_count_repeats(indptr, indices, half_loops)), labels)

    @property
    def n(self) -> int:
        return self.adjacency.shape[0]

    @property
    def edges(self) -> int:
        return (self.adjacency.nnz + int(np.count_nonzero(self.loops))) // 2

    @property
    def edge_list(self) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """Each joined pair of distinct nodes once, and its weight."""
        return _lower_triangle(self.adjacency.indptr, self.adjacency.indices, self.adjacency.data)

    @property
    def loops(self) -> NDArray[np.float64]:
        return self._sums[0]

    @property
    def strengths(self) -> NDArray[np.float64]:
        """The row sums, which in a simple graph are the degrees."""
        return self._sums[1]

    @property
    def ds(self) -> NDArray[np.float64]:
        """Δs, each node's inside less outside strength."""
        return self._sums[2]

    @cached_property
    def membership(self) -> NDArray[np.int32]:
        """Each node's group, numbered in the order of the labels."""
        labels = np.zeros(self.n) if self.labels is None else self.labels
        if (labels[1:] >= labels[:-1]).all():  # as a model's are, which saves a sort
            steps = np.zeros(self.n, np.int32)
            steps[1:] = labels[1:] != labels[:-1]
            return steps.cumsum(out=steps)
        return np.unique(labels, return_inverse=True)[1].astype(np.int32)

    @cached_property
    def group_count(self) -> int:
        return 0 if self.labels is None else int(self.membership.max()) + 1

    @cached_property
    def groups(self) -> list[NDArray[np.intp]]:
        """The nodes of each group."""
        if self.labels is None:
            return []
        order = np.argsort(self.membership, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.membership))[:-1])

    def to_igraph(self) -> Any:
        """Without loops. Unless all weights are 1, they are the edge attribute `weight`."""
        pairs, weights = self.edge_list
        attributes = {"weight": weights.tolist()} if (weights != 1).any() else {}
        return igraph.Graph(self.n, zip(*pairs.T.tolist(), strict=True), edge_attrs=attributes)

    def to_networkx(self) -> Any:
        """Its nodes are numbered from 0, and each edge has a `weight`."""
        return networkx.from_scipy_sparse_array(self.adjacency)

    def renumbered(self, order: NDArray[np.int32]) -> Graph:
        """Only the edges, with node order[i] as node i, and no trace of the old order."""
        a = self.adjacency
        weights = a.data if (a.data != 1).any() else None
        indptr, indices, moved = _renumbered(a.indptr, a.indices, weights, order)
        return Graph(csr_array((a.data if weights is None else moved, indices, indptr), a.shape))

    @cached_property
    def _sums(self) -> NDArray[np.float64]:
        matrix = self.adjacency
        return _row_sums(matrix.indptr, matrix.indices, matrix.data, self.membership)


def from_rows(
    indptr: NDArray[np.int32], indices: NDArray[np.int32], data: NDArray[np.float64] | None = None
) -> csr_array:
    """A square matrix, without SciPy's checks, which cost as much as sampling a small graph."""
    matrix = copy.copy(_blank(len(indptr) - 1))
    matrix.indptr, matrix.indices = indptr, indices
    matrix.data = np.ones(len(indices)) if data is None else data
    return matrix


@lru_cache(maxsize=1)
def _blank(n: int) -> csr_array:
    return csr_array((n, n))


def distinct_pairs(one: Array, two: Array) -> NDArray[np.int32]:
    """The pairs that some arc joins, in order and with the larger node first. No loops."""
    keys = np.maximum(one, two).astype(np.int64) << 32 | np.minimum(one, two)
    keys = keys[one != two]
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.column_stack([(keys >> 32).astype(np.int32), keys.astype(np.int32)])


@jit()
def _lower_triangle(
    indptr: Array, indices: Array, data: NDArray[np.float64]
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    pairs, weights, edge = np.empty((len(data) // 2, 2), np.int32), np.empty(len(data) // 2), 0
    for i in range(len(indptr) - 1):
        for at in range(indptr[i], indptr[i + 1]):
            if indices[at] < i:
                pairs[edge, 0], pairs[edge, 1], weights[edge] = i, indices[at], data[at]
                edge += 1
    return pairs[:edge], weights[:edge]


@jit()
def _row_sums(
    indptr: Array, indices: Array, weights: Array, group: NDArray[np.int32]
) -> NDArray[np.float64]:
    """Each node's loop, strength and Δs, in one pass over the edges."""
    sums = np.empty((3, len(group)))
    for i in range(len(group)):
        loop, strength, inside = 0.0, 0.0, 0.0
        for at in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            j, weight = np.uint64(indices[at]), weights[at]
            loop += weight * (j == i)
            strength += weight
            inside += weight * (group[j] == group[i])
        sums[0, i], sums[1, i], sums[2, i] = loop, strength, 2 * inside - strength
    return sums


@jit()
def _neighbour_lists(n: int, edges: NDArray[np.int32]) -> tuple[Array, Array]:
    """A counting sort: several times faster than SciPy's general conversion from triples."""
    cursor = np.zeros(n + 2, np.int32)
    for end in edges.ravel():
        cursor[end + 2] += 1
    for i in range(n):
        cursor[i + 2] += cursor[i + 1]
    indices = np.empty(2 * len(edges), np.int32)
    for edge in range(len(edges)):
        i, j = edges[edge, 0], edges[edge, 1]
        indices[cursor[i + 1]] = j
        cursor[i + 1] += 1
        indices[cursor[j + 1]] = i
        cursor[j + 1] += 1
    return cursor[:-1], indices


@jit()
def _renumbered(
    indptr: Array, indices: Array, weights: Array | None, order: Array
) -> tuple[Array, ...]:
    """Each node in turn joins its neighbours' lists, which so come out sorted."""
    starts, cursor = np.zeros(len(indptr), np.int32), np.empty(len(order), np.int32)
    for i, old in enumerate(order):
        cursor[old], starts[i + 1] = starts[i], starts[i] + indptr[old + 1] - indptr[old]
    columns, moved = (
        np.empty(len(indices), np.int32),
        np.empty(0 if weights is None else len(weights)),
    )
    for i, old in enumerate(order):
        for at in range(indptr[old], indptr[old + 1]):
            columns[cursor[indices[at]]] = i
            if weights is not None:
                moved[cursor[indices[at]]] = weights[at]
            cursor[indices[at]] += 1
    return starts, columns, moved


@jit()
def _count_repeats(
    indptr: Array, indices: Array, half_loops: NDArray[np.int32]
) -> tuple[Array, ...]:
    n, room = len(indptr) - 1, len(indices) + len(half_loops)
    starts, columns, weights = (
        np.zeros(n + 1, np.int32),
        np.empty(room + 1, np.int32),
        np.empty(room),
    )
    counts, end = np.zeros(n, np.int32), 0
    for i in range(n):
        for j in half_loops:
            if j == i:
                columns[end], counts[i], end = i, 1, end + 1
        for j in indices[indptr[i] : indptr[i + 1]]:
            columns[end] = j  # kept only if it is new, with no branch to mispredict
            end += counts[j] == 0
            counts[j] += 1
        for at in range(starts[i], end):
            weights[at], counts[columns[at]] = counts[columns[at]], 0
        starts[i + 1] = end
    return starts, columns[:end], weights[:end]
