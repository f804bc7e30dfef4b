"""A graph's connected components."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.graph import Graph
from ingest.jit import jit


def components(graph: Graph) -> NDArray[np.int32]:
    """Each node's component, named by its first node."""
    return components_of(graph.adjacency.indptr, graph.adjacency.indices)


@jit()
def components_of(indptr: NDArray[Any], indices: NDArray[Any]) -> NDArray[np.int32]:
    """Rem's union-find, which is several times quicker than SciPy's search of a random graph."""
    parent = np.arange(len(indptr) - 1, dtype=np.int32)
    for i in range(len(parent)):
        for at in range(indptr[i], indptr[i + 1]):
            a, b = np.int32(i), np.int32(indices[at])
            while parent[a] != parent[b]:
                if parent[a] < parent[b]:
                    a, b = b, a
                above, parent[a] = parent[a], parent[b]
                a = above
    for i in range(len(parent)):
        parent[i] = parent[parent[i]]
    return parent
