"""Take other libraries' graphs and matrices as a `Graph`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ingest.arcs import Arcs, as_text, symmetrised
from ingest.graph import Graph, from_rows
from ingest.jit import jit
from store.errors import InputError

PLAIN_NODES = 40_000  # up to here, 32 bits count the entries of any matrix


def as_graph(graph: Any, labels: Any = None, weight: str | None = None) -> Graph:
    """Check a `Graph` or a matrix, or take a networkx or igraph graph as simple and undirected.

    `weight` names the edge attribute that holds such a graph's weights.
    """
    names = None
    if isinstance(graph, Graph):
        labels = graph.labels if labels is None else labels
        graph, names = graph.adjacency, graph.names
    if arcs := library_arcs(graph, weight):
        matrix = arcs.simple() if weight is None else arcs.weighted("The graph")
        if isinstance(labels, dict):
            labels = [labels[node] for node in arcs.names if node in labels]
    else:
        matrix = _checked(graph)
    n = matrix.shape[0]
    if n < 2:
        raise InputError(f"The matrix has shape {matrix.shape}. Pass a square one, 2 by 2 or more.")
    if labels is not None and np.shape(labels) != (n,):
        raise InputError(f"There are {np.size(labels)} labels for {n} nodes. Give each node one.")
    return Graph(matrix, None if labels is None else np.asarray(labels), names)


def library_arcs(graph: Any, weight: str | None) -> Arcs | None:
    """Of a networkx or igraph graph, and None for anything else. A missing weight is 1."""
    if hasattr(graph, "get_edgelist"):
        names: Sequence[Any] = range(graph.vcount())
        ends: Any = chain.from_iterable(graph.get_edgelist())
        attributes = graph.es.attributes() if weight else []
        given = graph.es[weight] if weight in attributes else []
    elif hasattr(graph, "number_of_nodes"):
        index = {node: i for i, node in enumerate(graph)}
        names, ends = list(index), map(index.get, chain.from_iterable(graph.edges()))
        edges = [own for *_, own in graph.edges(data=True)] if weight else []
        attributes = [*dict.fromkeys(chain.from_iterable(edges))]
        given = [own.get(weight) for own in edges]
    elif weight is None:
        return None
    else:
        raise InputError(
            "weight names an edge attribute of a networkx or igraph graph. A matrix or a Graph "
            "brings its own weights, so leave it out."
        )
    sources, targets = np.fromiter(ends, np.int32).reshape(-1, 2).T
    if weight is not None and weight not in attributes and len(sources):
        listed = ", ".join(map(str, attributes)) or "none"
        raise InputError(f"No edge has an attribute {weight!r}. They have: {listed}.")
    weights = [1 if x is None else x if isinstance(x, Real) else np.nan for x in given]
    return Arcs(names, sources, targets, None if weight is None else np.array(weights, float))


def with_attributes(arcs: Arcs, graph: Any) -> Arcs:
    """With the nodes' names and attributes as text."""
    if hasattr(graph, "vs"):
        found = {key: graph.vs[key] for key in graph.vs.attributes()}
    else:
        keys = {key: None for _, own in graph.nodes(data=True) for key in own}
        found = {key: [value for _, value in graph.nodes(data=key)] for key in keys}
    attributes = {str(key): [*map(as_text, values)] for key, values in found.items()}
    names = [*map(as_text, found.get("name", arcs.names) if hasattr(graph, "vs") else arcs.names)]
    if len(set(filter(None, names))) < len(names):
        raise InputError("Two nodes have the same name as text, or one has none. Rename them.")
    return replace(arcs, names=names, attributes=attributes)


def _checked(given: Any) -> csr_array:
    if (matrix := _if_plain(given)) is not None:
        return matrix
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
    if _is_clean(matrix.indptr, matrix.indices, matrix.data):
        return matrix
    if (mean := symmetrised(matrix)) is None:
        raise InputError("The matrix is not symmetric. Pass an undirected graph, such as A + A.T.")
    mean.sort_indices()
    return mean


def _if_plain(given: Any) -> csr_array | None:
    """A copy of a matrix that needs no mending. SciPy's way costs more than a small spectrum."""
    if type(given) not in (csr_array, np.ndarray) or given.dtype != float:
        return None
    if given.ndim != 2 or not 0 < (n := given.shape[0]) == given.shape[1] <= PLAIN_NODES:
        return None
    if isinstance(given, np.ndarray):
        places = np.flatnonzero(given != 0)
        rows = np.searchsorted(places, n * np.arange(n + 1)), places % n, given.take(places)
    else:
        rows = given.indptr, given.indices, given.data
    indptr, indices, data = rows[0].astype(np.int32), rows[1].astype(np.int32), rows[2].copy()
    return from_rows(indptr, indices, data) if _is_clean(indptr, indices, data) else None


@jit()
def _is_clean(indptr: NDArray[Any], indices: NDArray[Any], weights: NDArray[Any]) -> bool:
    """Whether the rows are sorted, the weights positive and finite, and the matrix symmetric.

    Each row's entries then come up in order as their mirror images are visited.
    """
    cursor = indptr[:-1].copy()
    for i in range(len(cursor)):
        before = -1
        for at in range(indptr[i], indptr[i + 1]):
            j = indices[at]
            if not (before < j < len(cursor) and 0 < weights[at] < np.inf):
                return False
            before, mirror = j, cursor[j]
            if mirror == indptr[j + 1] or indices[mirror] != i or weights[mirror] != weights[at]:
                return False
            cursor[j] += 1
    return indptr[-1] == len(indices)
