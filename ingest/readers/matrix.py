"""Adjacency matrices: as a table, in Matrix Market, or in SciPy's `.npz`."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.io
from scipy import sparse

from ingest.arcs import Arcs
from ingest.readers.heading import is_header
from ingest.readers.tables import Table, as_numbers, plain_name
from store.errors import InputError

MOST_TITLES = 5
MOST_NODES = 10**8


def _arcs(path: Path, matrix: Any, names: Sequence[str] | int) -> Arcs:
    """`names` may be the number of the first node."""
    entries, n = sparse.coo_array(matrix), matrix.shape[0]
    if entries.shape != (n, n) or n > MOST_NODES or entries.dtype.kind == "c":
        raise InputError(
            f"{path} holds a {entries.dtype} matrix of shape {entries.shape}. "
            f"Give a real, square adjacency matrix, of at most {MOST_NODES:,} nodes."
        )
    entries.eliminate_zeros()
    if isinstance(names, int):
        names = [*map(str, range(names, names + n))]
    return Arcs(names, entries.row, entries.col, entries.data.astype(float))


def read_matrix_market(path: Path, data: bytes) -> Arcs:
    # Network Repository's banners have one % too few, and SciPy wants whole lines.
    text = re.sub(rb"\A\W*MatrixMarket", b"%%MatrixMarket", data, flags=re.I).rstrip() + b"\n"
    try:
        matrix: Any = scipy.io.mmread(io.BytesIO(text), spmatrix=False)
    except (ValueError, OverflowError, MemoryError) as error:
        raise InputError(
            f"{path} is not valid Matrix Market: {error} Mend it, or fetch it again."
        ) from None
    if re.match(rb".*symmetric", text, re.I):  # the file has each edge once
        matrix = sparse.tril(matrix)
    return _arcs(path, matrix, 1)


def read_npz(path: Path, data: bytes) -> Arcs:
    try:
        matrix = sparse.load_npz(io.BytesIO(data))
        getattr(matrix, "check_format", bool)(True)
    except (
        ValueError,
        KeyError,
        EOFError,
        OSError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(
            f"{path} is not a SciPy sparse matrix: {error}. Save one with scipy.sparse.save_npz."
        ) from None
    return _arcs(path, matrix, 0)


def read_matrix_table(table: Table) -> Arcs | None:
    """None if the table is not laid out as a matrix, with or without its nodes' names."""
    if len(table.cells) > table.cells.width + 1 + MOST_TITLES:
        return None
    for start in range(min(MOST_TITLES + 1, len(table.cells) - 1)):
        rest = table[start:].trimmed()
        width, heading = rest.cells.width, rest.cells.row(0)
        if len(rest.cells) > width + 1 or width < 2:
            continue
        if heading[0] and (matrix := _square(rest)) is not None:
            if any(column.has_nulls() for column in rest.cells):
                raise rest.fault(0, "a matrix with no names needs a 0 in every empty cell.")
            return _arcs(table.path, matrix, 0)
        body, names = rest[1:], [cell for cell in heading if cell]
        if len(body.cells) == width == len(set(names)) and (matrix := _square(body)) is not None:
            return _arcs(table.path, matrix, names)
        if len(names) >= width - 1 > 1 and (arcs := _with_names(body, names)):
            return arcs
    return None


def _values(cells: pl.DataFrame) -> np.ndarray:
    """An empty cell is 0."""
    flat = as_numbers(pl.concat(cells.get_columns()).fill_null("0"))
    return flat.reshape(cells.width, -1).T


def _square(table: Table) -> np.ndarray | None:
    """A few edges with their weights make a square too, but not one with an empty diagonal."""
    n = len(table.cells)
    if table.cells.width != n or not np.isfinite(values := _values(table.cells)).all():
        return None
    binary = n > 3 and np.isin(values, (0, 1)).all()
    return values if n > 5 or binary or not values.diagonal().any() else None


def _with_names(body: Table, heading: list[str]) -> Arcs | None:
    """The first column names the rows, and `heading` the columns, perhaps after a corner."""
    width, rows = body.cells.width - 1, [name or "" for name in body.column(0)]
    corner, names, values = heading[:-width], heading[-width:], _values(body.cells[:, 1:])
    bad = ~np.isfinite(values)
    edge = corner and np.isfinite(as_numbers(pl.Series(corner)))[0]
    if edge or bad.mean() > 0.25 or is_header([*map(plain_name, heading)]):
        return None
    if not set(rows) <= set(names):
        # R calls unnamed columns V1, V2…, puts an X before a digit, and makes spaces dots.
        known = {f"v{at}": name for at, name in enumerate(rows, 1)}
        known |= {plain_name(name): name for name in rows}
        names = [
            known.get(key, known.get(key.removeprefix("x"), key)) for key in map(plain_name, names)
        ]
    if width < 3 and (corner or len(rows) > width) and rows != names:  # more likely a few edges
        return None
    if sorted(rows) != sorted(names) or len(set(rows)) < width:
        if width < 4 and not set(rows) & set(names):
            return None
        odd = sorted(set(rows) ^ set(names)) or rows
        raise body.fault(
            len(rows) - 1,
            f"this looks like a matrix, but its {width} columns and {len(set(rows))} different "
            f"rows do not have the same names: see {odd[0]!r}. If it was cut short, fetch it "
            "again; if it is an edge list, name its columns source and target.",
        )
    if bad.any():
        row, column = np.argwhere(bad)[0].tolist()
        cell = body.cells[row, column + 1]
        raise body.fault(row, f"{cell!r} is not a plain number. Write 0 where there is no edge.")
    if body.cells[-1, -1] is None and body.column(-1).null_count() == 1:
        raise body.fault(len(rows) - 1, "this row is short. If the file was cut, fetch it again.")
    place = {name: at for at, name in enumerate(rows)}
    return _arcs(body.path, values[[place[name] for name in names]], names)
