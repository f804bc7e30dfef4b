"""The top modularity eigenpair, and Radicchi's statistics of how it follows two groups."""

import math

import numpy as np

from compute.detection.embedding import oriented
from compute.summaries.base import Row, Subject, summary
from ingest.graph import Array
from ingest.jit import jit
from store.schema import REAL, REALS


@summary(modularity_lambda=REAL, participation=REAL, projections=REALS, ds_correlation=REAL)
def alignment(subject: Subject) -> Row:
    graph, top = subject.graph, subject.solution.modularity
    if top is None:
        return {}
    row: Row = {"modularity_lambda": top.value}
    if not top.is_determined:
        return row
    squares = top.vector**2
    row["participation"] = 1 / (graph.n * float(squares @ squares))
    if graph.group_count != 2:
        return row

    v = oriented(graph, top.vector)
    sums, projections, spreads, correlations = _by_group(v, graph.ds, graph.membership).tolist()
    row["projections"] = projections
    # Unless the first group's sum stands out, nothing fixes the sign of v.
    if min(abs(sums[0]), *spreads) > top.error_bound and math.isfinite(sum(correlations)):
        row["ds_correlation"] = (correlations[0] - correlations[1]) / 2
    return row


@jit()
def _by_group(v: Array, ds: Array, membership: Array) -> Array:
    """By group: Σv, Σv/√size, |v - mean|, and Pearson's r (NaN for a constant Δs)."""
    found = np.empty((4, 2))
    for group in range(2):
        size, v_sum, ds_sum, low, high = 0, 0.0, 0.0, np.inf, -np.inf
        for i in range(len(v)):
            if membership[i] == group:
                size, v_sum, ds_sum = size + 1, v_sum + v[i], ds_sum + ds[i]
                low, high = min(low, ds[i]), max(high, ds[i])
        unit = 1 / (high - low) if high - low > 1e-12 * max(-low, high) else np.nan
        v_mean, ds_mean, xx, xy, yy = v_sum / size, ds_sum / size, 0.0, 0.0, 0.0
        for i in range(len(v)):
            if membership[i] == group:
                x, y = v[i] - v_mean, (ds[i] - ds_mean) * unit
                xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
        found[0, group], found[1, group] = v_sum, v_sum / math.sqrt(size)
        found[2, group], found[3, group] = math.sqrt(xx), xy / math.sqrt(xx * yy)
    return found
