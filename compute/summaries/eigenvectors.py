"""Where in the spectrum of A the planted groups lie, and what one eigenvector can recover."""

import numpy as np
import scipy

from compute.solvers.solution import bin_edges
from compute.summaries.base import Need, Row, Subject, summary
from store.schema import INTEGER, REAL, REALS

WHOLE_NODES, TOP = 5000, 40  # in a larger graph, only this many eigenvectors are tried


@summary(
    Need.NOTHING,
    label_weights=REALS,
    histogram_low=REAL,
    histogram_high=REAL,
    best_vector_overlap=REAL,
    best_vector_weight=REAL,
    best_vector_eigenvalue=REAL,
    best_vector_rank=INTEGER,
    second_vector_overlap=REAL,
)
def eigenvectors(subject: Subject) -> Row:
    """For two groups. An eigenvector's weight is its squared cosine with the centred labels.

    The best is chosen with the labels in hand, so no method could do better with one eigenvector.
    """
    graph = subject.graph
    linked = graph.strengths > 0
    sizes = np.bincount(group := graph.membership[linked])
    if len(graph.groups) != 2 or np.count_nonzero(sizes) != 2:
        return {}
    matrix, whole = graph.adjacency[linked][:, linked], graph.n <= WHOLE_NODES or len(group) < 500
    if whole:
        values, vectors = scipy.linalg.eigh(matrix.toarray(), overwrite_a=True, driver="evd")
    else:
        values, vectors = scipy.sparse.linalg.eigsh(matrix, TOP, which="LA", tol=1e-4, rng=0)
    labels = np.where(group, -1 / sizes[1], 1 / sizes[0])
    weights = (labels @ vectors) ** 2 / (labels @ labels)
    overlaps = abs(labels @ (vectors > 0))
    best = int(overlaps.argmax())
    row: Row = {
        "best_vector_overlap": float(overlaps[best]),
        "best_vector_weight": float(weights[best]),
        "best_vector_eigenvalue": float(values[best]),
        "best_vector_rank": len(values) - best,
        "second_vector_overlap": float(overlaps[-2]),
    }
    if not whole:
        return row
    edges = bin_edges(subject.point.mean_strength if subject.point else graph.strengths.mean())
    within = np.clip(values, edges[0], edges[-1])  # the end bins take all that lies beyond
    return row | {
        "label_weights": np.histogram(within, edges, weights=weights)[0].tolist(),
        "histogram_low": float(edges[0]),
        "histogram_high": float(edges[-1]),
    }
