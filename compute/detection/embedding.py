"""Turn eigenvectors into groups: two by the signs of one, and more by k-means."""

import math

import numpy as np
import scipy
from scipy.sparse import csc_array

from ingest.graph import Array, Graph

SAMPLE = 200  # nodes for each group, which are enough to place the centres
ROUNDS, TRIES = 30, 20  # the tries are shared among the groups


def oriented(graph: Graph, vector: Array) -> Array:
    """Signed so that the first group's sum is positive, with 0 for an isolated node's noise."""
    lean = vector @ (graph.membership == 0) if graph.group_count else vector[abs(vector).argmax()]
    return vector * math.copysign(1, lean) * (graph.strengths > 0)


def by_sign(graph: Graph, vector: Array) -> Array:
    return np.where(graph.strengths > 0, vector < 0, -1).astype(np.int32)


def k_means(places: Array, linked: Array, rng: np.random.Generator) -> Array:
    """As many groups as there are columns, by the nodes' directions.

    In a block model the groups' directions are orthogonal. So pivoted QR picks one node of each
    (Damle, Minden and Ying, 2019), where random centres would miss some of many groups.
    """
    q, nodes = places.shape[1], np.flatnonzero(linked)
    some = places[rng.choice(nodes, min(len(nodes), max(SAMPLE * q, 4000)), replace=False)]
    lengths = np.linalg.norm(some, axis=1, keepdims=True) + np.float32(1e-30)
    # A long vector has the clearer direction, but the longest are often one hub's own.
    damped, some = some / np.maximum(lengths, np.median(lengths)), some / lengths
    tries = []
    for _ in range(max(TRIES // q, 1)):
        offered = damped[rng.permutation(len(some))[: 30 * q]]
        pivots = scipy.linalg.qr(offered.T, mode="r", pivoting=True, check_finite=False)[1][:q]
        left, _, right = np.linalg.svd(offered[pivots], full_matrices=False)
        tries.append(_lloyd(some[: SAMPLE * q], left @ right))
    centres = _lloyd(some, max(tries, key=lambda each: each[1])[0])[0]
    return (places @ centres.T).argmax(axis=1).astype(np.int32)


def _lloyd(directions: Array, centres: Array) -> tuple[Array, float]:
    """The centres, and the sum of the nodes' cosines with their own."""
    fit = 0.0
    for _ in range(ROUNDS):
        sums = _sums(directions, (directions @ centres.T).argmax(axis=1), len(centres))
        norms = np.linalg.norm(sums, axis=1, keepdims=True)
        centres = np.where(norms > 0, sums / (norms + np.float32(1e-30)), centres)
        before, fit = fit, float(norms.sum())
        if fit - before < 1e-4 * fit:
            break
    return centres, fit


def _sums(rows: Array, group: Array, count: int) -> Array:
    ones = np.ones(len(rows), rows.dtype)
    return csc_array((ones, group, np.arange(len(rows) + 1)), (count, len(rows))) @ rows
