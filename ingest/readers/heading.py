"""The top of an edge list: its titles, and which column is which."""

import re
from collections import Counter

import numpy as np
import polars as pl

from ingest.readers.tables import SAMPLE, Table, as_numbers, plain_name
from store.words import counted

SOURCE = re.compile(r"(source|src|from|start|origin|sender|ego|head)_?(node)?_?(id|name)?")
TARGET = re.compile(
    r"(target|tgt|dst|dest|destination|to|end|receiver|alter|tail)_?(node)?_?(id|name)?"
)
NUMBERED = re.compile(r"(node|vertex|id|name)_?[12ab]")
WEIGHTS = ("weight", "weights", "value", "count", "strength", "w")
ROW_NUMBERS = ("", "id", "edge", "edge_id", "index", "row")
MOST_UNNAMED_COLUMNS = 5


def without_titles(table: Table, notes: list[str]) -> Table:
    """A title has another number of cells than most rows, and starts with no node's name."""
    rows = [[cell for cell in row if cell] for row in table.cells[:SAMPLE].rows()]
    usual = Counter(map(len, rows[::-1])).most_common(1)[0][0] if rows else 0
    skip = 0
    # A first row like the rest, whose first name recurs, is the usual case and needs no more study.
    ordinary = len(rows[0]) == usual and _is_node(table[1:], rows[0][0])
    while not (ordinary or table.named) and skip < min(len(rows) - 1, 10):
        row, rest = rows[skip], table[skip + 1 :]
        numbers = np.isfinite(as_numbers(pl.Series(row))).all()
        before_header = any(is_header([*map(plain_name, each)]) for each in rows[skip + 1 : 10])
        odd = len(row) == 1 or (len(row) != usual and not numbers)
        if (
            is_header([*map(plain_name, row)])
            or not (odd or before_header)
            or _is_node(rest, row[0])
        ):
            break
        if len(row) > 1 and not before_header and table.separator != " ":
            break
        skip += 1
    if _gives_size(table[skip:]):
        notes.append("The first line gives the numbers of nodes and edges.")
        table = table[1:]
    if skip:
        notes.append(f"Passed over {counted(skip, 'title line')}.")
    return table[skip:]


def _gives_size(table: Table) -> bool:
    """As in `34 78` or `34 34 78`, where the last is the number of rows and no node's name."""
    first, rest = [cell for cell in table.cells.row(0) if cell], table[1:]
    counts = len(first) in (2, 3) and first[0] == first[-2] and all(map(str.isdigit, first))
    return counts and int(first[-1]) == len(rest.cells) > 3 and not _is_node(rest, first[-1])


def _is_node(table: Table, name: str | None) -> bool:
    return any((column == name).any() for column in table.cells[:, :2]) if name else False


def is_header(names: list[str]) -> bool:
    return _ends(names) is not None


def _ends(names: list[str]) -> tuple[int, int] | None:
    sources, targets, numbered = (
        [at for at, name in enumerate(names) if role.fullmatch(name)]
        for role in (SOURCE, TARGET, NUMBERED)
    )
    if sources and targets:
        return sources[0], targets[0]
    return (numbered[0], numbered[1]) if len(numbered) == 2 else None


def has_header(table: Table, names: list[str]) -> bool:
    first, rest = table.cells.row(0), table[1:]
    if first[0] is None and len(first) > 2:  # a data frame's row numbers have no heading
        return True
    if not len(rest.cells) or any(_is_node(rest, cell) for cell in first[:2]):
        return is_header(names) and rest.cells.is_empty()
    words = ~np.isfinite(as_numbers(pl.Series(first, dtype=pl.String)))
    numeric = [
        np.isfinite(as_numbers(column.drop_nulls())).all() and column.count() > 0
        for column in rest.cells[:SAMPLE]
    ]
    if is_header(names) or (words[:2].all() and (words & numeric & [*map(bool, first)]).any()):
        return True
    # An edge that stands apart from all the others looks just like a header.
    if words[:2].all() and not (~words[2:]).any():
        raise table.fault(
            0,
            f"{first[0]!r} and {first[1]!r} appear nowhere else, so they may be an edge or the "
            "columns' names. Say which, with --header or --no-header.",
        )
    return False


def commented_header(table: Table) -> list[str] | None:
    """The names in a last comment such as `# source target weight`."""
    last = next((line for line in table.comments[::-1] if line.strip()), "")
    names = [*map(plain_name, last.strip("#% \n").split(table.separator.strip() or None))]
    return names if len(names) == table.cells.width and is_header(names) else None


def named_columns(table: Table, names: list[str]) -> tuple[int, int, int | None]:
    """Where the source, the target and the weight are."""
    if (ends := _ends(names)) is None and len(names) > MOST_UNNAMED_COLUMNS:
        raise table.fault(
            0,
            f"none of these {len(names)} columns is named source or target, and they make no "
            "square matrix with the same names on its rows and columns. Rename them.",
        )
    start = int(names[0] in ROW_NUMBERS and len(names) > 2 and table.column(0).is_unique().all())
    source, target = ends or (start, start + 1)
    others = [at for at in range(start, len(names)) if at not in (source, target)]
    weights = [at for name in WEIGHTS for at in others if names[at] == name]
    return source, target, next(iter(weights), others[0] if len(others) == 1 else None)
