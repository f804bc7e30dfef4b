"""Find a graph's groups from its eigenvectors, and score them against the true ones.

A partition numbers each node's group from 0, and gives -1 to an isolated node.
"""

import warnings
from typing import Any

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from compute.solvers.kernels.band import Array
from compute.solvers.sparse import bethe_hessian, bethe_hessian_vector
from ingest.graph import Graph

MOST_GROUPS, MOST_ENTRIES = 256, 5 * 10**7  # of the eigenvectors, beyond which none are sought
DENSE_NODES = 300
TOLERANCE = 1e-4
RESTARTS = 5  # of k-means


def by_sign(graph: Graph, vector: Array) -> Array:
    return np.where(graph.strengths > 0, vector < 0, -1).astype(np.int32)


def by_modularity(graph: Graph) -> Array | None:
    """As many groups as the labels name, from the top q - 1 eigenvectors of Q."""
    a, s = graph.adjacency, graph.strengths
    if not s.any():
        return None
    null = s / s.sum()
    return _clusters(graph, lambda x: a @ x - np.multiply.outer(null, s @ x), len(graph.groups) - 1)


def by_bethe_hessian(graph: Graph) -> Array | None:
    if len(graph.groups) == 2:
        vector = bethe_hessian_vector(graph)
        return None if vector is None else by_sign(graph, vector)
    if len(graph.groups) < 2 or (hessian := bethe_hessian(graph)) is None:
        return None
    return _clusters(graph, hessian[0].dot, len(graph.groups))


def _clusters(graph: Graph, product: Any, count: int) -> Array | None:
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


def overlap(graph: Graph, found: Array) -> float:
    """1 if the groups are found, and 0 for guessing, whatever their sizes.

    It is the share of a group's nodes that are placed rightly, averaged over the groups under the
    best naming of them, and scaled from 1/q…1 to 0…1. Isolated nodes are left out.
    """
    q = len(graph.groups)
    cells = np.bincount(graph.membership * (q + 1) + found + 1, minlength=q * (q + 1))
    table = cells.reshape(q, q + 1)[:, 1:]
    shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    if q == 2:
        best = max(shares.trace(), shares[::-1].trace())
    else:
        from scipy.optimize import linear_sum_assignment

        best = shares[linear_sum_assignment(shares, maximize=True)].sum()
    return float(max(best - 1, 0) / (q - 1))
