"""Edge lists: SNAP, KONECT, LFR, and CSV, TSV or Parquet with or without a header."""

import re

import numpy as np
import polars as pl

from ingest.arcs import Arcs
from ingest.readers.heading import (
    MOST_UNNAMED_COLUMNS,
    WEIGHTS,
    commented_header,
    has_header,
    named_columns,
    without_titles,
)
from ingest.readers.tables import Table, as_numbers, plain_name
from store.errors import InputError


def read_edge_list(table: Table, header: bool | None) -> Arcs:
    notes: list[str] = []
    table = without_titles(table, notes).trimmed()
    if table.cells.width < 2:
        raise table.fault(
            0, "an edge needs two nodes, with a space, tab, comma or semicolon between."
        )
    first = table.cells.row(0)
    names: list[str] | None = [*map(plain_name, first)]
    if names and (table.named or (has_header(table, names) if header is None else header)):
        source, target, weight = named_columns(table, names)
        table = table[1:]
        notes.append(f"The columns {first[source]!r} and {first[target]!r} hold the nodes.")
        _require_width(table, max(at for at, cell in enumerate(first) if cell) + 1)
    elif names := commented_header(table):
        source, target, weight = named_columns(table, names)
    else:
        source, target, weight = 0, 1, _unnamed_weight(table)
    column = names[weight] if names and weight is not None else "3"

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
    return Arcs(
        nodes.to_list(),
        sources,
        targets,
        weights,
        table.lines.to_numpy(),
        notes=notes,
        guess=None if column in WEIGHTS else column,
    )


def _sorted(nodes: pl.Series) -> pl.Series:
    """So that the order of the rows does not matter. Whole numbers go by value."""
    frame = nodes.to_frame("name")
    if nodes.str.contains(r"^\d+$").all():
        return frame.sort(pl.col("name").str.len_bytes(), "name").to_series()
    return nodes.sort()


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
    # A column of words is a kind of edge, unless it holds nodes too.
    if words.any() and (
        table.separator == " " or not words.all() or third.is_in(table.column(0).implode()).any()
    ):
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
