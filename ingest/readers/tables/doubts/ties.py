"""Signs that a table lists pairs with no tie too."""

import shlex

import numpy as np

from ingest.arcs import WEIGHTS, Arcs
from ingest.graph import distinct_pairs
from ingest.readers.options import Options
from ingest.readers.tables.cells import as_weights, plain_name
from ingest.readers.tables.layout import KINDS, TIMES, Layout


def check(layout: Layout, arcs: Arcs, options: Options) -> None:
    if options.weight or options.threshold is not None or not layout.others():
        return
    is_complete = _lists_every_pair(arcs)
    for at in _candidates(layout, is_complete):
        if cause := _cause(layout, at, is_complete):
            weight = "" if at == layout.weight else f"--weight {shlex.quote(layout.name(at))} "
            raise layout.body.question(
                cause.format(f"column {layout.name(at)}"),
                f"To keep the pairs where it is positive, give {weight}--threshold 0. "
                "For all, --weight none.",
                layout.heading,
            )


def _lists_every_pair(arcs: Arcs) -> bool:
    """Of the nodes, or of the two sides if no node is in both columns."""
    n, ends = len(arcs.names), (arcs.sources, arcs.targets)
    left, right = (np.count_nonzero(np.bincount(each)) for each in ends)
    pairs = left * right if left + right == n and min(left, right) > 1 else n * (n - 1) // 2
    return bool(3 < pairs <= len(arcs.sources) and pairs == len(distinct_pairs(*ends)))


def _candidates(layout: Layout, is_complete: bool) -> list[int]:
    """The columns that could say which pairs have a tie."""
    if (chosen := layout.weight) is not None and (_is_named(layout, chosen) or not is_complete):
        return [chosen]
    return [
        at
        for at in layout.others()
        if not layout.is_named(at, TIMES, KINDS) or plain_name(layout.name(at)) == "label"
    ]


def _cause(layout: Layout, at: int, is_complete: bool) -> str | None:
    body = layout.body
    values = as_weights(body.text(body.column(at)))
    is_plain = _is_named(layout, at) and (values >= 0).all()  # its zeros are just dropped
    if is_plain or (values > 0).all() or not (values > 0).any():
        return None
    kinds, is_chosen = np.unique(values[~np.isnan(values)]), at == layout.weight
    if not is_chosen and kinds.tolist() == [0, 1]:
        return "{} holds only 0 and 1, so it may say which pairs have a tie"
    if is_complete and (is_chosen or (kinds[0] <= 0 and not body.is_distinct(at))):
        return "every pair is listed, and {} is not positive for all"
    if layout.weight is None and at in layout.could_weigh()[:1] and 0 in kinds:
        return "{} is 0 for some pairs, and may be the weights"
    if is_chosen and values[0] == 0 and len(kinds) > 2 and (np.diff(values) >= 0).all():
        return "{} rises from 0, so it may hold times or weights"
    return None


def _is_named(layout: Layout, at: int) -> bool:
    return plain_name(layout.name(at)) in WEIGHTS
