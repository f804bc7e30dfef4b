"""The Bethe Hessian at the r where its q-th eigenvalue turns negative. That suits unequal degrees.

    Dall'Amico, Couillet and Tremblay, Revisiting the Bethe-Hessian, NeurIPS (2019).

They tune r for each eigenvector. Here all take the last one's, which is the same for two groups.
"""

import math
from dataclasses import replace

import numpy as np

from compute.detection.spectral import adjacency_of, branching, grouped
from compute.solvers.leading import largest, without_top
from ingest.graph import Array, Graph

ROUNDS, SETTLED = 12, 0.005
LEAST_R = 1.05  # at 1, each small component would take an eigenvector for itself


def find(graph: Graph, q: int, rng: np.random.Generator) -> Array | None:
    a = adjacency_of(graph)
    if (excess := branching(a)) <= 1:
        return None
    r, vectors, s = math.sqrt(excess), None, a.strengths
    for _ in range(ROUNDS):
        # H(r) x = 0 where (D + r² - 1)⁻¹ A has the eigenvalue 1/r.
        matrix = replace(a, metric=s + np.float32(r * r - 1))
        rest, trivial = without_top(matrix, s)
        values, vectors = largest(rest, q - 1, rng, vectors)
        weakest = abs(values).argmin()
        x = vectors[:, weakest].astype(float)
        if not x.any():  # the matrix has too low a rank for so many groups
            break
        # The lesser root of xᵀ H(r) x, if the groups are detectable.
        half, constant = abs(values[weakest]) / (2 * x @ x), x @ ((s - 1) * x) / (x @ x)
        if half**2 < constant or (root := max(half - math.sqrt(half**2 - constant), LEAST_R)) > r:
            break
        before, r = r, root
        if before - r < SETTLED * r:
            break
    assert vectors is not None
    return grouped(a, trivial, vectors, rng)
