"""The graph that every model and reader produces."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ingest.jit import jit
from store.errors import InputError


@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph: a symmetric adjacency matrix and, if known, each node's group."""

    adjacency: csr_array
    labels: NDArray[Any] | None = None

    @classmethod
    def from_edges(
        cls, n: int, edges: NDArray[np.int32], labels: NDArray[Any] | None = None
    ) -> "Graph":
        """Build a simple graph from distinct pairs of distinct nodes, one pair a row."""
        indptr, indices = _neighbour_lists(n, edges)
        return cls(csr_array((np.ones(len(indices)), indices, indptr), shape=(n, n)), labels)

    @classmethod
    def from_multiedges(
        cls, n: int, edges: NDArray[np.int32], half_loops: NDArray[np.int32], labels: NDArray[Any]
    ) -> "Graph":
        """Repeated edges add up. A loop adds 2 to the diagonal, and a half loop 1."""
        indptr, indices = _neighbour_lists(n, edges)
        indptr, indices, weights = _count_repeats(indptr, indices, half_loops)
        return cls(csr_array((weights, indices, indptr), shape=(n, n)), labels)

    @property
    def n(self) -> int:
        return self.adjacency.shape[0]

    @property
    def edges(self) -> int:
        return (self.adjacency.nnz + int(np.count_nonzero(self.loops))) // 2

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
            return np.cumsum(np.append(False, labels[1:] != labels[:-1]), dtype=np.int32)
        return np.unique(labels, return_inverse=True)[1].astype(np.int32)

    @cached_property
    def groups(self) -> list[NDArray[np.intp]]:
        """The nodes of each group."""
        if self.labels is None:
            return []
        order = np.argsort(self.membership, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.membership))[:-1])

    @cached_property
    def _sums(self) -> NDArray[np.float64]:
        matrix = self.adjacency
        return _row_sums(matrix.indptr, matrix.indices, matrix.data, self.membership)


def as_graph(graph: Any) -> Graph:
    """Check a `Graph` or a matrix, or take a networkx or igraph graph as simple and undirected."""
    labels = None
    if isinstance(graph, Graph):
        graph, labels = graph.adjacency, graph.labels
    elif hasattr(graph, "get_edgelist"):
        graph = _simple(graph.vcount(), graph.get_edgelist())
    elif hasattr(graph, "number_of_nodes"):
        index = {node: i for i, node in enumerate(graph)}
        graph = _simple(len(index), [(index[i], index[j]) for i, j in graph.edges()])

    try:
        matrix = csr_array(graph).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A {type(graph).__name__} is not a graph. "
            "Pass a real adjacency matrix, or a networkx or igraph graph."
        ) from error
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    n = matrix.shape[0]
    if matrix.shape != (n, n) or n < 2:
        raise InputError(f"The matrix has shape {matrix.shape}. Pass a square one, 2 by 2 or more.")
    if not (np.isfinite(matrix.data) & (matrix.data > 0)).all():
        raise InputError(
            "The matrix has a negative or non-finite entry. Pass weights of 0 or more."
        )
    if (matrix - matrix.T).count_nonzero():
        raise InputError("The matrix is not symmetric. Pass an undirected graph, such as A + A.T.")
    if labels is not None and np.shape(labels) != (n,):
        raise InputError(f"There are {len(labels)} labels for {n} nodes. Give each node one.")
    return Graph(matrix, None if labels is None else np.asarray(labels))


def _simple(n: int, arcs: list[tuple[int, int]]) -> csr_array:
    pairs = np.unique(np.sort(np.array(arcs, np.int32).reshape(-1, 2), axis=1), axis=0)
    return Graph.from_edges(n, pairs[pairs[:, 0] != pairs[:, 1]]).adjacency


@jit()
def _row_sums(
    indptr: NDArray[Any], indices: NDArray[Any], weights: NDArray[Any], group: NDArray[np.int32]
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
def _neighbour_lists(n: int, edges: NDArray[np.int32]) -> tuple[NDArray[Any], NDArray[Any]]:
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
def _count_repeats(
    indptr: NDArray[Any], indices: NDArray[Any], half_loops: NDArray[np.int32]
) -> tuple[NDArray[Any], ...]:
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
