"""The top modularity eigenpair, and Radicchi's statistics of how it follows two groups."""

import math

import numpy as np

from compute.detection.embedding import oriented
from compute.solvers.kernels.band import Array
from compute.summaries.base import Row, Subject, summary
from store.schema import REAL, REALS


@summary(modularity_lambda=REAL, participation=REAL, projections=REALS, ds_correlation=REAL)
def alignment(subject: Subject) -> Row:
    graph, top = subject.graph, subject.solution.modularity
    if top is None:
        return {}
    row: Row = {"modularity_lambda": top.value}
    if not top.is_determined:
        return row
    row["participation"] = float(1 / (graph.n * np.sum(np.square(top.vector**2))))
    if len(graph.groups) != 2:
        return row

    (one, two), v = graph.groups, oriented(graph, top.vector)
    row["projections"] = [float(v[group].sum() / math.sqrt(len(group))) for group in (one, two)]
    first = _correlation(v[one], graph.ds[one], top.error_bound)
    second = _correlation(-v[two], graph.ds[two], top.error_bound)
    # Unless the first group's sum stands out, nothing fixes the sign of v.
    if first is not None and second is not None and abs(v[one].sum()) > top.error_bound:
        row["ds_correlation"] = (first + second) / 2
    return row


def _correlation(v: Array, ds: Array, error_bound: float) -> float | None:
    """Pearson's r, or None where either side is constant."""
    if np.ptp(ds) <= 1e-12 * np.abs(ds).max():
        return None
    v, ds = v - v.mean(), (ds - ds.mean()) / np.ptp(ds)
    spread = math.sqrt(v @ v)
    return float(v @ ds / (spread * math.sqrt(ds @ ds))) if spread > error_bound else None
