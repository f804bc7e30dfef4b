"""How well each detection method recovers the true groups."""

from compute.detection import METHODS
from compute.detection.scoring import overlap
from compute.summaries.base import Row, Subject, Summary
from store.schema import REAL


def overlap_of(name: str, most_groups: float = float("inf")) -> Summary:
    def values(subject: Subject) -> Row:
        if not 2 <= len(subject.graph.groups) <= most_groups:
            return {}
        found = subject.partition(METHODS[name])
        return {} if found is None else {f"{name}_overlap": overlap(subject.graph, found)}

    return Summary(values, {f"{name}_overlap": REAL})
