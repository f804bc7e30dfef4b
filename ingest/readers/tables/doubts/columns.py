"""Signs that an edge list's nodes are in other columns."""

import itertools
import re
import shlex

import numpy as np

from ingest.arcs import WEIGHTS
from ingest.readers.tables.cells import MISSING, as_weights, is_number, plain_name
from ingest.readers.tables.doubts.shape import Doubts
from ingest.readers.tables.layout import TIMES, Layout

MOST_UNNAMED = 5


def token(layout: Layout) -> Doubts:
    body = layout.body
    for at in layout.ends:
        column = body.column(at)
        word = body.word(column[0])
        if len(body) > 1 and re.fullmatch(r"\W+|[eE]", word) and (column == column[0]).all():
            others = [each for each in range(body.width) if each != at]
            yield f"every row has {word!r} in column {at + 1}", _which(layout, *others[:2])


def other_ends(layout: Layout) -> Doubts:
    """Two columns of nodes share their values, and seldom agree in a row."""
    body, (source, target) = layout.body, layout.ends
    held = [body.holds(body.column(at)) for at in range(min(body.width, max(layout.ends) + 3))]
    if held[source].sum() == 1:  # a star, whose weights may well be some of its leaves' numbers
        return

    def overlap(one: int, two: int) -> tuple[float, int]:
        """Jaccard's index of their values, and the number of those."""
        either = int(np.count_nonzero(held[one] | held[two]))
        return np.count_nonzero(held[one] & held[two]) / (either or 1), either

    own, own_loops = overlap(source, target)[0], body.agreement(source, target)
    # Only words, such as a kind of edge, stand between an edge's two nodes.
    are_words = not any(is_number(row[target]) for row in body.head if target < len(row))
    has_row_numbers = source > 0 and plain_name(layout.name(0)) in ("1", "unnamed_0", "index")
    for one, two in itertools.combinations(range(has_row_numbers, len(held)), 2):
        (shared, nodes), loops = overlap(one, two), body.agreement(one, two)
        if (
            (one, two) == layout.ends
            or shared <= 0.2
            or loops >= 0.2
            or (two > one + 1 and not are_words)
        ):
            continue
        is_numbered = one > source and held[source].sum() == len(body) > 1.5 * nodes
        if (
            shared > 2 * own
            or (shared > 0.3 and (two < source or is_numbered))
            or (shared > 0.5 and loops == 0 < own_loops)
        ):
            names = f"{layout.name(one)} and {layout.name(two)}"
            yield f"columns {names} share their values, as nodes do", _which(layout, one, two)


def not_nodes(layout: Layout) -> Doubts:
    """One of the two columns looks like times, weights or the kinds of the edges."""
    body, (source, target) = layout.body, layout.ends
    if (third := target + 1) >= body.width:
        return
    one, two, three = (body.holds(body.column(at)) for at in (source, target, third))
    row, are_apart = body.head[0], not (one & two).any()
    is_time = (
        are_apart and one.sum() == len(body) > two.sum() + 2 and all(map(str.isdigit, row[:3]))
    )
    if layout.is_named(source, TIMES) or (is_time and not layout.heading):
        yield f"column {layout.name(source)} may hold times", _which(layout, target, third)
    is_kind = are_apart and two.sum() < three.sum() and not any(map(is_number, row[target:][:2]))
    if is_kind or layout.is_named(target, TIMES) or plain_name(layout.name(target)) in WEIGHTS:
        yield f"column {layout.name(target)} may describe the edge", _which(layout, source, third)


def unnamed(layout: Layout) -> Doubts:
    """Columns that nothing accounts for."""
    body, (source, target) = layout.body, layout.ends
    if any(cell.startswith("{") for row in body.head for cell in row[2:3]):
        return  # networkx writes each edge's attributes as a dict
    first, second = (plain_name(layout.name(at)) for at in layout.ends)
    are_paired = first[:-1] == second[:-1] != ""  # as gene1 and gene2
    if body.width > MOST_UNNAMED and not are_paired:
        yield (
            f"there are {body.width} columns, none named source or target, and they make no square "
            f"with the {len(body):,} rows",
            "Say which two hold the nodes, as in --columns 1,2. Or give --layout incidence for a "
            "two-mode matrix, or --layout neighbours.",
        )
    if len(layout.heading) == body.width - 1 and not body.is_ragged:
        yield "the header is one cell short, as over R's row names", _which(layout, 1, 2)
    if layout.heading:
        return
    third = body.text(body.column(target + 1))
    if not (words := np.isnan(as_weights(third.fill_null("1")))).any():
        return
    words &= (
        ~(third.is_in(MISSING) | third.str.contains(r"^\{|^[-+]?[\d.,]+$"))
        .fill_null(True)
        .to_numpy()
    )
    # A column of words is a kind of edge, unless it could be the rest of a name, or a node.
    has_nodes = body.holds(body.column(source))[body.column(target + 1)].any()
    if words.any() and (body.separator == " " or not words.all() or has_nodes):
        row = int(words.argmax())
        yield (
            f"on line {body.lines[row]}, {third[row]!r} is not a weight",
            "Quote any name that holds the separator. If the first two columns do hold the "
            "nodes, give --columns 1,2. For a node and its neighbours, --layout neighbours.",
        )


def _which(layout: Layout, one: int, two: int) -> str:
    pairs = (one, two), layout.ends
    likely, plain = (shlex.quote(",".join(map(layout.name, ends))) for ends in pairs)
    return f"Say which columns hold the nodes: --columns {likely}, or --columns {plain}."
