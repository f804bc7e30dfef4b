"""The q - 1 eigenvectors of Q = A - s sᵀ/Σs of largest magnitude (Newman, 2006)."""

import numpy as np

from compute.detection.spectral import adjacency_of, grouped
from compute.solvers.leading import largest
from ingest.graph import Array, Graph

SPURIOUS = 0.03  # the share of a negative eigenvalue that may come from the null term


def find(graph: Graph, q: int, rng: np.random.Generator) -> Array:
    a = adjacency_of(graph)
    s, total = a.strengths, a.strengths.sum(dtype=float)
    matrix = a.less(1 / total, s)

    def null_terms(vectors: Array) -> Array:
        return (s @ vectors) ** 2 / total

    values, vectors = largest(matrix, q - 1, rng)
    # With unequal degrees the null term makes one negative eigenvalue of its own, as in the karate
    # club. So a negative one counts only for what A gives its vector.
    if (null_terms(vectors) > -SPURIOUS * values)[values < 0].any():
        values, vectors = largest(matrix, q, rng)
        sizes = np.where(values < 0, -values - null_terms(vectors), values)
        vectors = np.delete(vectors, sizes.argmin(), axis=1)
    return grouped(a, s, vectors, rng)
