"""Edge lists: SNAP, KONECT, LFR, and CSV, TSV or Parquet with or without a header."""

import re
from collections import Counter

import numpy as np
import polars as pl

from ingest.readers.arcs import Arcs, counted
from ingest.tables import SAMPLE, Table, as_numbers, plain_name
from store.errors import InputError

SOURCE = re.compile(r"(source|src|from|start|origin|sender|ego|head)_?(node)?_?(id|name)?")
TARGET = re.compile(
    r"(target|tgt|dst|dest|destination|to|end|receiver|alter|tail)_?(node)?_?(id|name)?"
)
NUMBERED = re.compile(r"(node|vertex|id|name)_?[12ab]")
WEIGHTS = ("weight", "weights", "value", "count", "strength", "w")
MOST_UNNAMED_COLUMNS = 5


def read_edge_list(table: Table, header: bool | None) -> Arcs:
    notes: list[str] = []
    table = _without_titles(table, notes).trimmed()
    if table.cells.width < 2:
        raise table.fault(
            0, "an edge needs two nodes, with a space, tab, comma or semicolon between."
        )
    names = [plain_name(cell) for cell in table.cells.row(0)]
    if table.named or (_has_header(table, names) if header is None else header):
        source, target, weight = _named_columns(names)
        first, table = table.cells.row(0), table[1:]
        notes.append(f"The columns {first[source]!r} and {first[target]!r} hold the nodes.")
        _require_width(table, max(at for at, cell in enumerate(first) if cell) + 1)
    else:
        source, target, weight = 0, 1, _unnamed_weight(table)

    ends = table.column(source), table.column(target)
    for end in ends:
        if end.has_nulls():
            raise table.fault(
                end.is_null().arg_max() or 0,
                "an edge needs two nodes. If the file was cut short, fetch it again.",
            )
    _require_declared_length(table)
    if any(re.match(r"%\s*bip\b", line) for line in table.comments):
        ends = "left " + ends[0], "right " + ends[1]
        notes.append("The file is bipartite, so its two columns number different nodes.")

    nodes = _sorted(pl.concat([end.unique() for end in ends]).unique())
    if len(broken := nodes.filter(nodes.str.contains("\n", literal=True))):
        row = ((ends[0] == broken[0]) | (ends[1] == broken[0])).arg_max()
        raise table.fault(row or 0, "a quote is not closed. Close or remove it.")
    sources, targets = (
        end.cast(pl.Enum(nodes)).to_physical().cast(pl.Int32).to_numpy() for end in ends
    )
    weights = None if weight is None else _weights(table, weight)
    return Arcs(nodes.to_list(), sources, targets, weights, table.lines.to_numpy(), notes=notes)


def _sorted(nodes: pl.Series) -> pl.Series:
    """So that the order of the rows does not matter. Whole numbers go by value."""
    frame = nodes.to_frame("name")
    digits = nodes.str.contains(r"^\d+$").all()
    return frame.sort(*[pl.col("name").str.len_bytes()] * digits, "name").to_series()


def _without_titles(table: Table, notes: list[str]) -> Table:
    """A title has another number of cells than most rows, and starts with no node's name."""
    rows = [[cell for cell in row if cell] for row in table.cells[:SAMPLE].rows()]
    usual = Counter(map(len, rows[::-1])).most_common(1)[0][0] if rows else 0
    skip = 0
    while skip < min(len(rows) - 1, 10) and not table.named:
        row, rest = rows[skip], table[skip + 1 :]
        numbers = np.isfinite(as_numbers(pl.Series(row))).all()
        before_header = any(_is_header([*map(plain_name, each)]) for each in rows[skip + 1 : 10])
        odd = len(row) == 1 or (len(row) != usual and not numbers)
        if (
            _is_header([*map(plain_name, row)])
            or not (odd or before_header)
            or _is_node(rest, row[0])
        ):
            break
        if len(row) > 1 and not before_header and table.separator != " ":
            break
        skip += 1
    if skip:
        notes.append(f"Passed over {counted(skip, 'title line')}.")
    return table[skip:]


def _is_node(table: Table, name: str | None) -> bool:
    return any((column == name).any() for column in table.cells[:, :2]) if name else False


def _is_header(names: list[str]) -> bool:
    directed = all(any(map(role.fullmatch, names)) for role in (SOURCE, TARGET))
    return directed or sum(bool(NUMBERED.fullmatch(name)) for name in names[:2]) == 2


def _has_header(table: Table, names: list[str]) -> bool:
    first, rest = table.cells.row(0), table[1:]
    if not len(rest.cells) or any(_is_node(rest, cell) for cell in first[:2]):
        return _is_header(names) and rest.cells.is_empty()
    words = ~np.isfinite(as_numbers(pl.Series(first, dtype=pl.String)))
    numeric = [
        np.isfinite(as_numbers(column.drop_nulls())).all() and column.count() > 0
        for column in rest.cells[:SAMPLE]
    ]
    if _is_header(names) or (words[:2].all() and (words & numeric & [*map(bool, first)]).any()):
        return True
    # An edge that stands apart from all the others looks just like a header.
    if words[:2].all() and not (~words[2:]).any():
        raise table.fault(
            0,
            f"{first[0]!r} and {first[1]!r} appear nowhere else, so they may be an edge or the "
            "columns' names. Say which, with --header or --no-header.",
        )
    return False


def _named_columns(names: list[str]) -> tuple[int, int, int | None]:
    found = [
        [at for at, name in enumerate(names) if role.fullmatch(name)] for role in (SOURCE, TARGET)
    ]
    start = int(not names[0] and len(names) > 2)  # a data frame's row numbers have no heading
    source, target = (found[0][0], found[1][0]) if all(found) else (start, start + 1)
    others = [at for at in range(start, len(names)) if at not in (source, target)]
    weights = [at for name in WEIGHTS for at in others if names[at] == name]
    return source, target, next(iter(weights), others[0] if len(others) == 1 else None)


def _require_width(table: Table, width: int) -> None:
    if table.cells.width > width and (longer := table.column(width).is_not_null()).any():
        raise table.fault(
            longer.arg_max() or 0,
            "this row has more cells than the header. Quote any name that holds the separator.",
        )


def _unnamed_weight(table: Table) -> int | None:
    """The third column. Anything but a number there suggests that a name was split in two."""
    if table.cells.width == 2:
        return None
    third = table.column(2)
    listed = third.str.starts_with("{").any()  # networkx writes each edge's attributes as a dict
    if table.cells.width > MOST_UNNAMED_COLUMNS and not listed:
        raise table.fault(
            0,
            f"{table.cells.width} columns are too many for an edge list with no header, and with "
            f"{len(table.cells)} rows it is no square matrix. Add a header, or the missing rows.",
        )
    words = third.is_not_null() & ~third.str.contains(r"^\{|^[-+]?[\d.,]+([eE][-+]?\d+)?$")
    if words.any() and (table.separator == " " or not words.all()):
        row = words.arg_max() or 0
        raise table.fault(
            row,
            f"{third[row]!r} is not a weight. Quote any name that holds a space or the separator, "
            "or add a header that names the columns source and target.",
        )
    return 2


def _weights(table: Table, at: int) -> np.ndarray | None:
    cells = table.column(at)
    if cells.str.starts_with("{").any():
        rest = pl.concat_str(table.cells.columns[at:], ignore_nulls=True)
        cells = table.cells.select(rest.str.extract(r"'weight':([^,}]+)")).to_series()
    weights = as_numbers(cells.fill_null("1"))
    return weights if cells.str.contains(r"^[-+]?[\d,.]").any() else None


def _require_declared_length(table: Table) -> None:
    """SNAP and KONECT say how many edges there are. SNAP may count each in both directions."""
    for line in table.comments:
        found = re.match(r"#\s*Nodes:\s*\d+\s+Edges:\s*(\d+)|%\s*(\d+)\s+\d+\s+\d+\s*$", line)
        if (
            found
            and (rows := len(table.cells)) < (declared := int(found[1] or found[2])) != 2 * rows
        ):
            raise InputError(
                f"{table.path} declares {declared:,} edges and has {rows:,}. If it was cut short, "
                f"fetch it again; if not, remove the line {line.strip()!r}."
            )
