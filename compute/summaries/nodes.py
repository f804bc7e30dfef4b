"""Each node's entry in the modularity eigenvector and the group found for it, for a few graphs."""

import numpy as np

from compute.detection.embedding import oriented
from compute.summaries.base import Row, Subject, summary
from compute.summaries.overlaps import bisection
from store.schema import COUNTS, REALS, TEXTS


@summary(
    only=lambda point: point.n <= point.kept_nodes,
    node_names=TEXTS,
    node_labels=TEXTS,
    node_entries=REALS,
    node_ds=REALS,
    node_found=COUNTS,
)
def nodes(subject: Subject) -> Row:
    """Of a stream's first graph. The groups are those that were scored, or else two."""
    if subject.realization:
        return {}
    graph, vector = subject.graph, subject.solution.vector
    if (found := subject.partitions.get("modularity")) is None:
        found = bisection(subject)
    if found is None and not (subject.point and subject.point.of_network):
        return {}
    found = np.full(graph.n, -1) if found is None else found  # a network's names are still wanted
    found = np.where(graph.strengths > 0, found, -1).astype(np.int32)
    entries = None if vector is None else oriented(graph, vector)
    row = {"node_entries": entries, "node_found": found, "node_names": graph.names}
    if graph.labels is None:
        return row
    return row | {"node_labels": graph.labels.astype(str).tolist(), "node_ds": graph.ds}
