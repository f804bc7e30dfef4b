"""Turn eigenvectors into groups: two by the signs of one, and more by k-means."""

import math
import warnings
from typing import Any

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from compute.solvers.kernels.band import Array
from ingest.graph import Graph

MOST_GROUPS, MOST_ENTRIES = 256, 5 * 10**7  # of the eigenvectors, beyond which none are sought
DENSE_NODES = 300
TOLERANCE = 1e-4
RESTARTS = 5  # of k-means


def oriented(graph: Graph, vector: Array) -> Array:
    """Signed so that the first group's sum is positive, with 0 for an isolated node's noise."""
    lean = vector[graph.groups[0]].sum() if graph.groups else vector[abs(vector).argmax()]
    return vector * math.copysign(1, lean) * (graph.strengths > 0)


def by_sign(graph: Graph, vector: Array) -> Array:
    return np.where(graph.strengths > 0, vector < 0, -1).astype(np.int32)


def by_k_means(graph: Graph, product: Any, count: int) -> Array | None:
    """k-means on the directions of the nodes in a matrix's top `count` eigenvectors."""
    from scipy.cluster.vq import kmeans2, vq  # slow to import, and most runs have two groups

    n, q, linked = graph.n, len(graph.groups), graph.strengths > 0
    if q > min(MOST_GROUPS, linked.sum()) or n * count > MOST_ENTRIES:
        return None
    rng = np.random.default_rng(0)
    if n <= max(DENSE_NODES, 4 * count):
        vectors = np.linalg.eigh(product(np.eye(n)))[1][:, -count:]
    else:
        operator = LinearOperator((n, n), product, dtype=float)
        try:
            vectors = eigsh(operator, count, which="LA", tol=TOLERANCE, rng=rng)[1]
        except ArpackNoConvergence as error:
            raise np.linalg.LinAlgError(str(error)) from None
    places = vectors[linked] / (np.linalg.norm(vectors[linked], axis=1, keepdims=True) + 1e-300)
    some = places[rng.permutation(len(places))[: 300 * q]]  # enough to place the centres
    with warnings.catch_warnings(action="ignore"):  # a group may well come out empty
        centres = [kmeans2(some, q, 15, minit="++", rng=rng)[0] for _ in range(RESTARTS)]
    found = np.full(n, -1, np.int32)
    found[linked] = vq(places, min(centres, key=lambda each: vq(some, each)[1].sum()))[0]
    return found
