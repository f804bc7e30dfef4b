"""The least q eigenvectors of H = r² - 1 - r A + D (Saade, Krzakala and Zdeborová, 2014)."""

import math

from scipy.sparse import csr_array, diags_array

from compute.detection.embedding import by_k_means, by_sign
from compute.solvers.kernels.band import Array
from compute.solvers.solution import Solution
from compute.solvers.sparse import top_two_vectors
from ingest.graph import Graph


def find(graph: Graph, _: Solution) -> Array | None:
    if (q := len(graph.groups)) == 2:
        vector = dividing_vector(graph)
        return None if vector is None else by_sign(graph, vector)
    if q < 2 or (hessian := shifted_hessian(graph)) is None:
        return None
    return by_k_means(graph, hessian[0].dot, q)


def shifted_hessian(graph: Graph) -> tuple[csr_array, float] | None:
    """A - D/r, whose top is H's bottom, and the level there that stands for H = 0.

    r² is the mean excess degree. None unless r > 1.
    """
    s = graph.strengths
    if not s.any() or (excess := s @ (s / s.sum()) - 1) <= 1:
        return None
    r = math.sqrt(excess)
    return csr_array(graph.adjacency - diags_array(s / r)), r - 1 / r


def dividing_vector(graph: Graph) -> Array | None:
    """The combination of H's two least eigenvectors that sums to zero.

    Its signs give two groups, even if they are disconnected.
    """
    if (hessian := shifted_hessian(graph)) is None:
        return None
    if (vectors := top_two_vectors(hessian[0], graph)) is None:
        return None
    first, second = vectors
    return second - first * second.sum() / first.sum()
