"""How the top modularity eigenvector lines up with two known groups (Radicchi's statistics)."""

import math
from typing import Any

import numpy as np

from compute.detection.embedding import by_sign, overlap
from compute.solvers.dense import Mode
from compute.solvers.kernels.band import Array
from ingest.graph import Graph


def strength_columns(graph: Graph) -> dict[str, Any]:
    """The moments behind Radicchi's Eq. 7 and his α."""
    sizes, strengths, ds, squares = (
        np.bincount(graph.membership, each)
        for each in (None, graph.strengths, graph.ds, graph.ds**2)
    )
    return {
        "group_strengths": strengths.tolist(),
        "ds_means": (ds / sizes).tolist(),
        "ds_mean_squares": (squares / sizes).tolist(),
    }


def oriented(graph: Graph, vector: Array) -> Array:
    """Signed so that the first group's sum is positive, with 0 for an isolated node's noise."""
    lean = vector[graph.groups[0]].sum() if graph.groups else vector[abs(vector).argmax()]
    return vector * math.copysign(1, lean) * (graph.strengths > 0)


def alignment_columns(graph: Graph, mode: Mode) -> dict[str, Any]:
    """The statistics of an eigenvector that is unique up to its sign."""
    (one, two), v = graph.groups, oriented(graph, mode.vector)
    lean = v[one].sum()
    columns: dict[str, Any] = {
        "projections": [float(v[group].sum() / math.sqrt(len(group))) for group in (one, two)],
        "modularity_overlap": overlap(graph, by_sign(graph, v)),
    }
    first = _correlation(v[one], graph.ds[one], mode.doubt)
    second = _correlation(-v[two], graph.ds[two], mode.doubt)
    # With no lean, nothing fixes the sign of v.
    if first is not None and second is not None and abs(lean) > mode.doubt:
        columns["ds_correlation"] = (first + second) / 2
    return columns


def _correlation(v: Array, ds: Array, doubt: float) -> float | None:
    """Pearson's r, or None where either side is constant."""
    if np.ptp(ds) <= 1e-12 * np.abs(ds).max():
        return None
    v, ds = v - v.mean(), (ds - ds.mean()) / np.ptp(ds)
    spread = math.sqrt(v @ v)
    return float(v @ ds / (spread * math.sqrt(ds @ ds))) if spread > doubt else None
