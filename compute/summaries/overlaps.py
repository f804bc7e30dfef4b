"""How well a method recovers the true groups, as a column of the graph's own row."""

import numpy as np

from compute.detection import METHODS
from compute.detection.embedding import by_sign, oriented
from compute.detection.scoring import Labelled
from compute.summaries.base import Row, Subject, Summary
from ingest.graph import Array
from ingest.models.base import Planted
from store.schema import REAL

MOST_GROUPS, MOST_ENTRIES = 256, 5 * 10**7  # of the eigenvectors, beyond which none are sought


def overlap_of(name: str, most_groups: int = MOST_GROUPS) -> Summary:
    def values(subject: Subject) -> Row:
        graph, q = subject.graph, subject.graph.group_count
        if not (2 <= q <= most_groups and graph.edges and graph.n * q <= MOST_ENTRIES):
            return {}
        disassortative = isinstance(subject.point, Planted) and subject.point.delta < 0
        if name == "modularity" and q == 2 and not disassortative:  # its vector is at hand
            found = bisection(subject)
        else:
            found = METHODS[name](graph, q, np.random.default_rng(0))
        subject.partitions[name] = found
        return {} if found is None else {f"{name}_overlap": Labelled.of(graph).overlap(found)}

    return Summary(values, {f"{name}_overlap": REAL})


def bisection(subject: Subject) -> Array | None:
    """By the signs of the top modularity eigenvector, if that is unique."""
    graph, vector = subject.graph, subject.solution.vector
    return None if vector is None else by_sign(graph, oriented(graph, vector))
