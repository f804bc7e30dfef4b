"""Score a partition against the true groups."""

import numpy as np

from compute.solvers.kernels.band import Array
from ingest.graph import Graph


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
