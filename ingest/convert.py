"""Take other libraries' graphs and matrices as a `Graph`."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ingest.graph import Graph, distinct_pairs
from ingest.jit import jit
from store.errors import InputError


def as_graph(graph: Any, labels: Any = None) -> Graph:
    """Check a `Graph` or a matrix, or take a networkx or igraph graph as simple and undirected."""
    names = None
    if isinstance(graph, Graph):
        graph, names, labels = (
            graph.adjacency,
            graph.names,
            graph.labels if labels is None else labels,
        )
    if hasattr(graph, "get_edgelist"):
        matrix = _simple(graph.vcount(), chain.from_iterable(graph.get_edgelist()))
    elif hasattr(graph, "number_of_nodes"):
        index = {node: i for i, node in enumerate(graph)}
        if isinstance(labels, dict):
            labels = [labels[node] for node in graph if node in labels]
        matrix = _simple(len(index), map(index.get, chain.from_iterable(graph.edges())))
    else:
        matrix = _checked(graph)
    n = matrix.shape[0]
    if n < 2:
        raise InputError(f"The matrix has shape {matrix.shape}. Pass a square one, 2 by 2 or more.")
    if labels is not None and np.shape(labels) != (n,):
        raise InputError(f"There are {np.size(labels)} labels for {n} nodes. Give each node one.")
    return Graph(matrix, None if labels is None else np.asarray(labels), names)


def _simple(n: int, ends: Any) -> csr_array:
    arcs = np.fromiter(ends, np.int64).reshape(-1, 2)
    return Graph.from_edges(n, distinct_pairs(*arcs.T)).adjacency


def _checked(given: Any) -> csr_array:
    try:
        matrix = csr_array(given).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A {type(given).__name__} is not a graph. "
            "Pass a real adjacency matrix, or a networkx or igraph graph."
        ) from error
    if matrix.shape != (matrix.shape[0],) * 2:
        raise InputError(f"The matrix has shape {matrix.shape}. Pass a square one, 2 by 2 or more.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if matrix.nnz and not 0 < matrix.data.min() <= matrix.data.max() < np.inf:
        raise InputError(
            "The matrix has a negative or non-finite entry. Pass weights of 0 or more."
        )
    if not _symmetric(matrix.indptr, matrix.indices, matrix.data):
        raise InputError("The matrix is not symmetric. Pass an undirected graph, such as A + A.T.")
    return matrix


@jit()
def _symmetric(indptr: NDArray[Any], indices: NDArray[Any], weights: NDArray[Any]) -> bool:
    """With sorted rows, each row's entries come up in order as their mirror images are visited."""
    cursor = indptr[:-1].copy()
    for i in range(len(cursor)):
        for at in range(indptr[i], indptr[i + 1]):
            j = indices[at]
            mirror = cursor[j]
            if mirror == indptr[j + 1] or indices[mirror] != i or weights[mirror] != weights[at]:
                return False
            cursor[j] += 1
    return True
