"""Signs that the rows are not edges at all."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from ingest.readers.tables.cells import MISSING, is_number, plain_name
from ingest.readers.tables.layout import Layout

Doubts = Iterator[tuple[str, str]]  # a cause, and the options that settle it
Evidence = Callable[[Layout], Doubts]

BINARY = {"0", "1", "0.0", "1.0", "true", "false"}


def square(layout: Layout) -> Doubts:
    body = layout.body
    if layout.heading and 2 < len(body) == body.width - 1:
        for at in range(body.width):
            if {*body.text(body.column(at))} <= {*layout.heading}:
                yield (
                    f"column {at + 1} holds the header's names, as in a matrix",
                    "Make it the first column, or give --layout edges.",
                )
    if len(body) == body.width and all(is_number(cell) for row in body.head for cell in row):
        one, two = map(body.column, layout.ends)
        # Three edges that hang together are far likelier than a matrix of three nodes.
        if len(body) > 3 or (one == two).any() or len({*one, *two}) > 4:
            yield (
                "this is a square of numbers, so it may be a matrix or an edge list",
                "Say which, with --layout matrix or --layout edges.",
            )


def incidence(layout: Layout) -> Doubts:
    """Read as nodes, a matrix's entries are fractions or make many loops."""
    ends = [cell for row in layout.body.head for at, cell in enumerate(row) if at in layout.ends]
    has_fractions = any(re.match(r"-?0[.,]\d*[1-9]", cell) for cell in ends)
    are_entries = has_fractions or layout.body.agreement(*layout.ends) > 0.34
    if is_plainly_incidence(layout) or (are_entries and all(map(is_number, ends))):
        yield (
            "this looks like a matrix, but its rows and columns are not the same nodes",
            "If they are the two sides of a two-mode network, give --layout incidence. "
            "If each row is an edge, give --layout edges.",
        )


def is_plainly_incidence(layout: Layout) -> bool:
    """Nothing but 0 and 1, or named rows of numbers."""
    body, rows, has_heading = layout.body, layout.body.head, bool(layout.heading)
    cells = {cell.lower() for row in rows for cell in row[1:]} - {"", *map(str.lower, MISSING)}
    if body.width < 3 or not all(map(is_number, cells)):
        return False
    if len(rows) > 2 and cells <= BINARY:
        return int(body.holds(body.codes).sum()) <= 2 or _has_row_names(layout, has_heading)
    has_zeros = any(row[1:2] in ([], [""], ["0"], ["0.0"]) for row in rows)
    return (has_zeros or has_heading) and _has_row_names(layout, may_be_numbers=False)


def _has_row_names(layout: Layout, may_be_numbers: bool) -> bool:
    are_words = not any(is_number(row[0]) for row in layout.body.head)
    return (are_words or may_be_numbers) and layout.body.is_distinct(0)


def neighbours(layout: Layout) -> Doubts:
    """Each node heads one row, no row has a node twice, and the later cells are nodes too."""
    body = layout.body
    has_weights = any(re.search(r"^\{|\d[.,]\d", cell) for row in body.head for cell in row[2:])
    has_row_numbers = layout.ends[0] and plain_name(layout.name(0)) != "id"
    if has_weights or has_row_numbers:
        return
    lengths = 1 if layout.heading else np.count_nonzero(np.bincount(body.widths))
    unpadded = (row[:1] + [cell for cell in row[1:] if cell not in ("", "0")] for row in body.head)
    is_possible = body.is_distinct(0) and all(len({*row}) == len(row) for row in unpadded)
    if lengths > 2 or (is_possible and (lengths > 1 or _later_cells_are_nodes(layout))):
        yield (
            "each row may be a node and its neighbours, or an edge and its weight",
            "Say which, with --layout neighbours or --layout edges. Quote any name with a space.",
        )


def _later_cells_are_nodes(layout: Layout) -> bool:
    _, places, codes = layout.body.cells()
    heads, later = layout.body.holds(codes[places == 0]), codes[places > 1 - layout.ends[0]]
    # Weights take few values and row numbers many, while neighbours are about as many as the rows.
    return bool(heads[later].mean() > 0.7 and layout.body.holds(later).sum() > 0.6 * heads.sum())
