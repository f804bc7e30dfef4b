"""The top q - 1 eigenvectors of the modularity matrix Q = A - s sᵀ/Σs (Newman, 2006)."""

import numpy as np

from compute.detection.embedding import by_k_means, by_sign, oriented
from compute.solvers.kernels.band import Array
from compute.solvers.solution import Solution
from ingest.graph import Graph


def find(graph: Graph, solution: Solution) -> Array | None:
    a, s, q = graph.adjacency, graph.strengths, len(graph.groups)
    if q <= 2 or not s.any():
        return bisect(graph, solution)
    null = s / s.sum()
    return by_k_means(graph, lambda x: a @ x - np.multiply.outer(null, s @ x), q - 1)


def bisect(graph: Graph, solution: Solution) -> Array | None:
    """Two groups, whatever the labels say."""
    return None if solution.vector is None else by_sign(graph, oriented(graph, solution.vector))
