"""What the spectral methods share: the graph's matrix, and the way from eigenvectors to groups."""

import numpy as np
from scipy.sparse import csr_array

from compute.detection.embedding import k_means
from compute.solvers.leading import Operator
from ingest.graph import Array, Graph


def as_counts(graph: Graph) -> Graph:
    """A whole weight is that many edges. Any others are taken in units of their mean."""
    a, s = graph.adjacency, graph.strengths
    if s.sum() == a.nnz or not ((a.data % 1).any() or s.max() > 1e9):
        return graph
    return Graph(csr_array((a.data / a.data.mean(), a.indices, a.indptr), a.shape))


def adjacency_of(graph: Graph) -> Operator:
    graph = as_counts(graph)
    return Operator.adjacency(graph.adjacency, graph.strengths)


def branching(operator: Operator) -> float:
    """The mean excess degree, ⟨s²⟩/⟨s⟩ - 1. Its root bounds the non-backtracking bulk."""
    s = operator.strengths.astype(float)
    return float(s @ s / s.sum() - 1)


def grouped(operator: Operator, trivial: Array, vectors: Array, rng: np.random.Generator) -> Array:
    """Two groups by the signs of one vector, and q by k-means on q - 1 and the trivial one."""
    if vectors.shape[1] == 1:
        return operator.on_nodes(_balanced(trivial, vectors[:, 0]) < 0).astype(np.int32)
    places = np.column_stack([trivial, vectors])
    return operator.on_nodes(k_means(places / _lengths(places), operator.strengths > 0, rng))


def _lengths(places: Array) -> Array:
    return np.sqrt(np.einsum("ia,ia->a", places, places)) + np.float32(1e-30)


def _balanced(trivial: Array, vector: Array) -> Array:
    """Where two groups are all but disconnected, each vector lies on one and is noise on the other.

    Then the combination that sums to zero divides them.
    """
    total = float(vector.sum(dtype=float))
    if abs(total) < 0.9 * float(abs(vector).sum(dtype=float)):
        return vector
    return vector - trivial * np.float32(total / trivial.sum(dtype=float))
