"""Work out a table's one layout. The order of precedence:

1. What the options say.
2. A header that names an edge's two ends makes an edge list.
3. The same names on the rows and the columns, or a square of numbers, make a matrix.
4. Anything else is `u v [weight]`, after any column of row numbers.

`doubts` then checks the whole file against it.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from ingest.arcs import WEIGHTS
from ingest.readers.options import NO_WEIGHT, SEPARATORS, Options
from ingest.readers.tables import heading as top
from ingest.readers.tables.cells import MISSING, TRUTHS, Table, is_number, plain_name
from ingest.readers.tables.matrix import Grid
from store.errors import InputError
from store.words import counted

# Columns that say something else of an edge, and so may hold a 0.
TIMES = re.compile(r"t|ts|(.*_)?(time\w*|date|year|month|week|day|wave|start|end|onset|terminus)")
KINDS = re.compile(r"(.*_)?(id|idx|index|key|label|type|kind|layer|directed)")
KONECT = re.compile(r"%\s*(a?sym|bip)\b *(\w*)")


@dataclass(frozen=True)
class Layout:
    kind: str  # edges, matrix, incidence or neighbours
    body: Table  # the rows below any titles and header
    titles: int = 0
    heading: tuple[str, ...] = ()
    ends: tuple[int, int] = (0, 1)
    weight: int | None = None
    grid: Grid | None = None
    is_header_sure: bool = True  # if not, the header may be the first edge

    def name(self, at: int) -> str:
        """Of a column, as an option takes it."""
        name = self.heading[at] if at < len(self.heading) else ""
        usable = name and "," not in name and not name.isdigit() and self.heading.count(name) == 1
        return name if usable else str(at + 1)

    def is_named(self, at: int, *patterns: re.Pattern[str]) -> bool:
        return any(each.fullmatch(plain_name(self.name(at))) for each in patterns)

    def others(self) -> list[int]:
        """The columns that do not hold the nodes."""
        return [at for at in range(self.body.width) if at not in self.ends]

    def could_weigh(self) -> list[int]:
        """The columns of numbers after the nodes, but for those named as something else."""

        def is_numeric(at: int) -> bool:
            cells = [row[at].lower() for row in self.body.head if at < len(row)]
            given = [cell for cell in cells if cell and cell.upper() not in MISSING]
            return not given or any(is_number(x) or x in TRUTHS or x[0] == "{" for x in given)

        later = [at for at in self.others() if at > max(self.ends)]
        named = (at for at in later if not self.is_named(at, TIMES, KINDS))
        return [at for at in named if is_numeric(at) and self.body.column(at).any()]

    def __str__(self) -> str:
        parts = [self.kind]
        if separator := self.body.separator:
            name = next((key for key, x in SEPARATORS.items() if x == separator), repr(separator))
            parts.append(f"separator {name}")
        if self.titles:
            parts.append(f"{counted(self.titles, 'title line')} passed over")
        parts.append("a header" if self.heading else "no header")
        if self.grid:
            parts.append("rows named" if self.grid.rows else "rows not named")
        if self.kind == "edges":
            parts.append("nodes in columns {} and {}".format(*map(self.name, self.ends)))
        if self.weight is not None:
            parts.append(f"weights in column {self.name(self.weight)}")
        return f"Layout: {'; '.join(parts)}."


def layout_of(table: Table, options: Options) -> Layout:
    titles = top.count_titles(table, options)
    table = table[titles:] if titles else table
    if options.layout in ("matrix", "incidence"):
        return matrix_layout(options.layout, table, options, titles)
    if options.layout == "neighbours":
        if (header := top.has_header(table, options)) is False:
            return Layout("neighbours", table, titles)
        return Layout(
            "neighbours", table[1:], titles, (*table.head[0],), is_header_sure=bool(header)
        )
    is_open = not (options.layout or any(map(KONECT.match, table.comments)))
    if is_open and len(table) <= table.width + 1 and not top.named_ends(table.head[0]):
        found = matrix_layout("incidence" if options.two_mode else "matrix", table, options, titles)
        if found.grid and found.grid.is_adjacency():
            return found
    if top.gives_size(table, options):
        table, titles = table[1:], titles + 1
    return _edge_layout(table, options, titles)


def matrix_layout(kind: str, table: Table, options: Options, titles: int) -> Layout:
    grid = Grid.of(table.tidied(columns=True), options.header, square=kind == "matrix")
    return Layout(kind, grid.body, titles, tuple(grid.columns), grid=grid)


def _edge_layout(table: Table, options: Options, titles: int) -> Layout:
    if (header := top.has_header(table, options)) is not False:
        heading, body = table.head[0], _below_header(table)
        is_by_r = top.named_ends(heading) or heading[0] in ("V1", *options.columns)
        if is_by_r and body.widths.min(initial=99) == len(heading) + 1 and body.is_distinct(0):
            heading = ["", *heading]  # R gives its row names no heading
    else:
        heading, body = top.commented_heading(table), table
        if table.separator == " " and not options.columns and not _is_terse(heading):
            heading = []
    layout = Layout("edges", body, titles, tuple(heading), is_header_sure=header is not None)
    if options.columns:
        source, target = (_place(layout, name) for name in options.columns)
    else:
        source, target = top.named_ends(heading) or _first_two(body, heading)
    layout = replace(layout, ends=(source, target))
    return replace(layout, weight=_weight(layout, options))


def _is_terse(heading: list[str]) -> bool:
    """Whether a comment is only columns' names. A sentence may have as many words."""
    others = (name for at, name in enumerate(heading) if at not in (top.named_ends(heading) or ()))
    names = map(plain_name, others)
    return all(
        len(x) == 1 or x in WEIGHTS or TIMES.fullmatch(x) or KINDS.fullmatch(x) for x in names
    )


def _below_header(table: Table) -> Table:
    """Files that were joined end to end repeat their header."""
    first, second = table.column(0), table.column(1)
    again = (first == first[0]) & (second == second[0])
    if again[1:].any() and first[0] and second[0] and not is_number(table.head[0][1]):
        return table[~again]
    return table[1:]


def _first_two(body: Table, heading: list[str]) -> tuple[int, int]:
    filled = [at for at in range(min(body.width, 8)) if body.width == 2 or np.any(body.column(at))]
    numbered = len(filled) > 2 and heading and top.IDENTIFIERS.fullmatch(plain_name(heading[0]))
    if numbered and filled[0] == 0 and (not heading[0] or body.is_distinct(0)):
        del filled[0]
    return (filled[0], filled[1]) if len(filled) > 1 else (0, 1)


def _weight(layout: Layout, options: Options) -> int | None:
    """The column that is named as the weights, or else the only one that could be."""
    if options.weight is not None:
        place = None if options.weight == NO_WEIGHT else _place(layout, options.weight)
        if place in layout.ends:
            raise InputError(f"Column {options.weight} holds nodes. Give --weight another one.")
        return place
    names = {plain_name(layout.name(at)): at for at in layout.others()[::-1]}
    if named := [names[name] for name in WEIGHTS if name in names]:
        return named[0]
    could = layout.could_weigh()
    if layout.heading:
        return could[0] if len(could) == 1 else None
    return could[0] if could and _is_next(layout, could[0]) else None


def _is_next(layout: Layout, at: int) -> bool:
    return not any(layout.body.column(each).any() for each in range(max(layout.ends) + 1, at))


def _place(layout: Layout, name: str) -> int:
    width = max(layout.body.width, len(layout.heading))
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    if (place := top.place_of(name, layout.heading)) is None:
        listed = ", ".join(map(layout.name, range(min(width, 50))))
        raise layout.body.question(
            f"there is no column {name!r}", f"Give one of: {listed}.", layout.heading
        )
    return place
