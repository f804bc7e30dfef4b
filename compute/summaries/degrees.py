"""A graph's size, and the moments of its strengths."""

import numpy as np

from compute.summaries.base import Need, Row, Subject, summary
from store.schema import INTEGER, REAL, REALS


@summary(
    Need.NOTHING,
    nodes=INTEGER,
    edges=INTEGER,
    strength_mean=REAL,
    strength_mean_square=REAL,
    strength_max=REAL,
)
def degrees(subject: Subject) -> Row:
    graph, s = subject.graph, subject.graph.strengths
    return {
        "nodes": graph.n,
        "edges": graph.edges,
        "strength_mean": float(s.sum()) / graph.n,
        "strength_mean_square": float(s @ s / graph.n),
        "strength_max": float(s.max()),
    }


@summary(Need.NOTHING, group_strengths=REALS, ds_means=REALS, ds_mean_squares=REALS)
def group_degrees(subject: Subject) -> Row:
    """For two groups: the moments behind Radicchi's Eq. 7 and his α."""
    if (graph := subject.graph).group_count != 2:
        return {}
    sizes, strengths, ds, squares = (
        np.bincount(graph.membership, each)
        for each in (None, graph.strengths, graph.ds, graph.ds**2)
    )
    return {
        "group_strengths": strengths.tolist(),
        "ds_means": (ds / sizes).tolist(),
        "ds_mean_squares": (squares / sizes).tolist(),
    }


@summary(Need.NOTHING, mixing=REAL)
def mixing(subject: Subject) -> Row:
    """The share of the strength that runs between groups."""
    if (graph := subject.graph).labels is None or not (total := graph.strengths.sum()):
        return {}
    return {"mixing": float(1 - graph.ds.sum() / total) / 2}
