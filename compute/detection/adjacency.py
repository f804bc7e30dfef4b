"""The q eigenvectors of A of largest magnitude (McSherry, 2001; Lei and Rinaldo, 2015)."""

import numpy as np

from compute.detection.spectral import adjacency_of, grouped
from compute.solvers.leading import largest, without_top
from ingest.graph import Array, Graph


def find(graph: Graph, q: int, rng: np.random.Generator) -> Array:
    a = adjacency_of(graph)
    rest, perron = without_top(a, a.strengths)
    return grouped(a, perron, largest(rest, q - 1, rng).vectors, rng)
