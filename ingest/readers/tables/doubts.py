"""Evidence, from the whole file, that an edge list is something else. Each asks a question."""

import itertools
import re
import shlex
from collections.abc import Iterator

import numpy as np

from ingest.arcs import WEIGHTS, Arcs
from ingest.graph import distinct_pairs
from ingest.readers.options import Options
from ingest.readers.tables.cells import MISSING, Table, as_weights, is_number, plain_name
from ingest.readers.tables.heading import named_ends
from ingest.readers.tables.layout import KINDS, KONECT, TIMES, Layout

MOST_UNNAMED_COLUMNS = 5

Doubts = Iterator[tuple[str, str]]  # a cause, and the options that settle it


def check_edges(layout: Layout, options: Options) -> None:
    body = layout.body
    if body.width < 3 or options.columns or any(map(KONECT.match, body.comments)):
        return
    checks = [_token, _other_ends, _not_nodes, _unnamed_columns]
    if (ends := named_ends(layout.heading)) and plain_name(layout.name(ends[0])) != "start":
        checks = [_other_ends] if layout.is_named(ends[0], re.compile("from")) and ends[0] else []
    elif not options.layout:
        checks = [_square, _incidence, _neighbours, *checks]
    for check in checks:
        for cause, remedy in check(layout):
            raise body.question(cause, remedy, layout.heading)


def check_header(layout: Layout) -> None:
    if not layout.is_header_sure:
        one, two = layout.heading[:2]
        raise layout.body.question(
            f"{one!r} and {two!r} appear nowhere else, so they may be an edge or a header",
            "Say which, with --header or --no-header.",
            layout.heading,
        )


def check_ties(layout: Layout, arcs: Arcs, options: Options) -> None:
    """A table of pairs may list those with no tie too."""
    if options.weight or options.threshold is not None or not layout.others():
        return
    body, chosen, n = layout.body, layout.weight, len(arcs.names)
    sides = [np.count_nonzero(np.bincount(ends)) for ends in (arcs.sources, arcs.targets)]
    fewest = sides[0] * sides[1] if sum(sides) == n and min(sides) > 1 else n * (n - 1) // 2
    is_complete = 3 < fewest <= len(body) and fewest == len(
        distinct_pairs(arcs.sources, arcs.targets)
    )
    is_named = chosen is not None and plain_name(layout.name(chosen)) in WEIGHTS
    for at in layout.others():
        is_other = layout.is_named(at, TIMES, KINDS) and plain_name(layout.name(at)) != "label"
        if at != chosen and (is_other or is_named or not (is_complete or chosen is None)):
            continue
        values = as_weights(body.text(body.column(at)))
        if (values > 0).all() or not (values > 0).any() or (is_named and (values >= 0).all()):
            continue
        name, kinds = shlex.quote(layout.name(at)), np.unique(values[~np.isnan(values)])
        if at != chosen and kinds.tolist() == [0, 1]:
            cause = f"column {name} holds only 0 and 1, so it may say which pairs have a tie"
        elif is_complete and (at == chosen or (kinds[0] <= 0 and not body.is_distinct(at))):
            cause = f"every pair is listed, and column {name} is not positive for all"
        elif chosen is None and at in layout.could_weigh()[:1] and 0 in kinds:
            cause = f"column {name} is 0 for some pairs, and may be the weights"
        elif at == chosen and values[0] == 0 and len(kinds) > 2 and (np.diff(values) >= 0).all():
            cause = f"column {name} rises from 0, so it may hold times or weights"
        else:
            continue
        option = "--threshold 0" if at == chosen else f"--weight {name} --threshold 0"
        remedy = f"To keep the pairs where it is positive, give {option}. For all, --weight none."
        raise body.question(cause, remedy, layout.heading)


def looks_like_incidence(layout: Layout) -> bool:
    """Named rows of numbers, or nothing but 0 and 1."""
    body, rows = layout.body, layout.body.head
    cells = {cell.lower() for row in rows for cell in row[1:]} - {"", *map(str.lower, MISSING)}
    if body.width < 3 or not all(map(is_number, cells)):
        return False
    is_binary = len(rows) > 2 and cells <= {"0", "1", "0.0", "1.0", "true", "false"}
    if is_binary and (
        body.holds(body.codes).sum() <= 2 or (layout.heading and body.is_distinct(0))
    ):
        return True
    is_sparse = any(row[1:2] in ([], [""], ["0"], ["0.0"]) for row in rows)
    return (
        (is_sparse or bool(layout.heading))
        and body.is_distinct(0)
        and not any(is_number(row[0]) for row in rows)
    )


def _square(layout: Layout) -> Doubts:
    body = layout.body
    for at in range(body.width) if 2 < len(body) == body.width - 1 and layout.heading else ():
        if {*body.text(body.column(at))} <= {*layout.heading}:
            yield (
                f"column {at + 1} holds the header's names, as in a matrix",
                "Make it the first column, or give --layout edges.",
            )
    if len(body) == body.width and all(is_number(cell) for row in body.head for cell in row):
        one, two = (body.column(at) for at in layout.ends)
        # Three edges that hang together are far likelier than a matrix of three nodes.
        if len(body) > 3 or (one == two).any() or len({*one, *two}) > 4:
            yield (
                "this is a square of numbers, so it may be a matrix or an edge list",
                "Say which, with --layout matrix or --layout edges.",
            )


def _incidence(layout: Layout) -> Doubts:
    body = layout.body
    ends = [cell for row in body.head for at, cell in enumerate(row) if at in layout.ends]
    are_values = _loops(body, *layout.ends) > 0.34 or any(
        re.match(r"-?0[.,]\d*[1-9]", x) for x in ends
    )
    if looks_like_incidence(layout) or (are_values and all(map(is_number, ends))):
        yield (
            "this looks like a matrix, but its rows and columns are not the same nodes",
            "If they are the two sides of a two-mode network, give --layout incidence. "
            "If each row is an edge, give --layout edges.",
        )


def _neighbours(layout: Layout) -> Doubts:
    """Each node heads one row, no row has a node twice, and the later cells are nodes too."""
    body = layout.body
    if any(re.search(r"^\{|\d[.,]\d", cell) for row in body.head for cell in row[2:]):
        return
    if layout.ends[0] and plain_name(layout.name(0)) != "id":  # a data frame's row numbers
        return
    lengths = 1 if layout.heading else np.count_nonzero(np.bincount(body.widths))
    rows = ([cell for cell in row[1:] if cell not in ("", "0")] + row[:1] for row in body.head)
    is_possible = body.is_distinct(0) and all(len({*row}) == len(row) for row in rows)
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


def _token(layout: Layout) -> Doubts:
    body = layout.body
    for at in layout.ends:
        column = body.column(at)
        word = body.word(column[0])
        if len(body) > 1 and re.fullmatch(r"\W+|[eE]", word) and (column == column[0]).all():
            others = [each for each in range(body.width) if each != at]
            yield f"every row has {word!r} in column {at + 1}", _which(layout, *others[:2])


def _other_ends(layout: Layout) -> Doubts:
    """Two columns of nodes share their values, and seldom agree in a row."""
    body, (source, target) = layout.body, layout.ends
    held = [body.holds(body.column(at)) for at in range(min(body.width, max(layout.ends) + 3))]

    def shared(one: int, two: int) -> float:
        either = np.count_nonzero(held[one] | held[two])
        return np.count_nonzero(held[one] & held[two]) / (either or 1)

    if held[source].sum() == 1:  # a star, whose weights may well be some of its leaves' numbers
        return
    are_words = not any(is_number(row[target]) for row in body.head if target < len(row))
    first = int(plain_name(layout.name(0)) in ("1", "unnamed_0", "index") and source > 0)
    for one, two in itertools.combinations(range(first, len(held)), 2):
        is_near = two == one + 1 or are_words
        if not is_near or (one, two) == layout.ends or (overlap := shared(one, two)) <= 0.2:
            continue
        loops, nodes = _loops(body, one, two), np.count_nonzero(held[one] | held[two])
        is_better = 2 * shared(source, target) < overlap or (two < source and overlap > 0.3)
        is_numbered = (
            one > source and overlap > 0.3 and held[source].sum() == len(body) > 1.5 * nodes
        )
        has_no_loops = overlap > 0.5 and loops == 0 < _loops(body, source, target)
        if has_no_loops or (loops < 0.2 and (is_better or is_numbered)):
            names = f"{layout.name(one)} and {layout.name(two)}"
            yield f"columns {names} share their values, as nodes do", _which(layout, one, two)


def _not_nodes(layout: Layout) -> Doubts:
    """One of the two columns looks like times, weights or the kinds of the edges."""
    body, (source, target) = layout.body, layout.ends
    if target + 1 >= body.width:
        return
    one, two, three = (body.holds(body.column(at)) for at in (source, target, target + 1))
    row = [*body.head[0], "", "", ""]
    is_apart = not (one & two).any()
    is_time = is_apart and one.sum() == len(body) > two.sum() + 2 and all(map(str.isdigit, row[:3]))
    if layout.is_named(source, TIMES) or (is_time and not layout.heading):
        yield f"column {layout.name(source)} may hold times", _which(layout, target, target + 1)
    is_kind = is_apart and two.sum() < three.sum() and not any(map(is_number, row[target:][:2]))
    if plain_name(layout.name(target)) in WEIGHTS or layout.is_named(target, TIMES) or is_kind:
        yield (
            f"column {layout.name(target)} may describe the edge",
            _which(layout, source, target + 1),
        )


def _unnamed_columns(layout: Layout) -> Doubts:
    body, (source, target) = layout.body, layout.ends
    first, second = (plain_name(layout.name(at)) for at in layout.ends)
    are_paired = bool(layout.heading) and first[:-1] == second[:-1] != ""  # as gene1 and gene2
    if any(cell.startswith("{") for row in body.head for cell in row[2:3]):
        return  # networkx writes each edge's attributes as a dict
    if body.width > MOST_UNNAMED_COLUMNS and not are_paired:
        yield (
            f"there are {body.width} columns, none named source or target, and they make no square "
            f"with the {len(body):,} rows",
            "Say which two hold the nodes, as in --columns 1,2. Or give --layout incidence for a "
            "two-mode matrix, or --layout neighbours.",
        )
    if len(layout.heading) == body.width - 1 and not body.is_ragged:
        yield "the header is one cell short, as over R's row names", _which(layout, 1, 2)
    third = body.text(body.column(target + 1))
    words = (third.is_not_null() & ~third.is_in(MISSING)).to_numpy() & np.isnan(as_weights(third))
    words &= ~third.str.contains(r"^\{|^[-+]?[\d.,]+$").fill_null(False).to_numpy()
    # A column of words is a kind of edge, unless it could be the rest of a name, or a node.
    if not layout.heading and words.any():
        nodes = body.holds(body.column(source))[body.column(target + 1)]
        if body.separator == " " or not words.all() or nodes.any():
            row = int(words.argmax())
            yield (
                f"on line {body.lines[row]}, {third[row]!r} is not a weight",
                "Quote any name that holds the separator. If the first two columns do hold the "
                "nodes, give --columns 1,2. For a node and its neighbours, --layout neighbours.",
            )


def _loops(body: Table, one: int, two: int) -> float:
    return float(np.mean(body.column(one) == body.column(two)))


def _which(layout: Layout, one: int, two: int) -> str:
    likely, plain = (
        shlex.quote(",".join(map(layout.name, ends))) for ends in ((one, two), layout.ends)
    )
    return f"Say which columns hold the nodes: --columns {likely}, or --columns {plain}."
