"""A table from a file: text, Parquet, or a workbook."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
lazy import fastexcel

from ingest.readers.source import Source
from ingest.readers.tables.cells import Coding, Table, as_numbers, encoded
from ingest.readers.tables.text import read_text, without_comments
from store.errors import InputError

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_table(source: Source, separator: str | None = None, coding: Coding = encoded) -> Table:
    if source.data.startswith(b"PAR1"):
        table = _parquet(source, coding)
    elif source.data.startswith((b"PK\3\4", _OLD_WORKBOOK)):
        table = _workbook(source)
    else:
        table = read_text(source, separator, coding)
    source.require_no_part()
    if not len(table):
        cause = "only comments" if any(map(str.strip, table.comments)) else "no rows"
        raise InputError(f"{source.path} has {cause}. Check that it is the right file.")
    return table


def from_frame(path: Path, frame: pl.DataFrame, named: bool, coding: Coding = encoded) -> Table:
    columns = []
    for column in frame:
        if column.dtype == pl.Binary:
            column = column.bin.encode("hex")
        text = (
            (column.to_physical() if column.dtype == pl.Duration else column)
            .cast(pl.String)
            .fill_null("")
        )
        if column.dtype.is_float():  # pandas may hold whole numbers so
            text = text.str.strip_suffix(".0")
        top = [pa.array([column.name], pa.large_string())] if named else []
        columns += [*top, text.to_arrow().cast(pa.large_string())]
    words, codes = coding(columns or [pa.array([], pa.string())], False)
    rows = len(frame) + named if columns else 0
    widths, lines = np.full(rows, frame.width, np.int32), np.arange(rows, dtype=np.int32)
    by_row = codes.reshape(frame.width, rows).T.ravel()
    return Table(path, words, by_row, widths, lines + (not named), named=named).tidied()


def _parquet(source: Source, coding: Coding) -> Table:
    try:
        frame = pl.read_parquet(source.data)
        about = json.loads(pl.read_parquet_metadata(source.data).get("pandas", "{}"))
    except (pl.exceptions.PolarsError, OSError, ValueError) as error:
        raise source.malformed("Parquet", error) from None
    # pandas writes its index last.
    columns = sorted(frame, key=lambda column: column.name not in about.get("index_columns", []))
    frame = frame.select(column for column in columns if not column.dtype.is_nested())
    frame = frame.rename({"__index_level_0__": "index"}, strict=False)
    return from_frame(source.path, frame, True, coding)


def _workbook(source: Source) -> Table:
    try:
        book = fastexcel.read_excel(source.data)
        load = partial(book.load_sheet, header_row=None, skip_rows=0)
        filled = {
            name: name for name in book.sheet_names if load(name, dtypes="string").total_height
        }
        name = source.choose("sheet", filled, (x for x in filled if x.casefold() == "edges"))
        texts, numbers = (load(name, dtypes=kind).to_polars() for kind in ("string", "float"))
        # As text, a number is rounded to nine decimals.
        exact = (
            pl.when(text.cast(float, strict=False) != number)
            .then(number.cast(str))
            .otherwise(text)
            .alias(text.name)
            for text, number in zip(texts, numbers, strict=True)
        )
        return from_frame(source.path, texts.select(exact), named=False)
    except fastexcel.FastExcelError as error:
        raise source.malformed("Excel", str(error).partition("\n")[0]) from None


def read_numbers(path: Path) -> NDArray[Any]:
    """A file's one column or row of numbers, or its matrix. Headings and names are passed over."""
    table = without_comments(read_table(Source.at(path)))
    codes = np.column_stack([table.column(at) for at in range(table.width or 1)])
    values = np.column_stack([as_numbers(table.text(column)) for column in codes.T])
    numeric = np.isfinite(values[-1:]).any(axis=0) | (2 * np.isfinite(values).sum(0) > len(table))
    if not numeric.any():
        raise InputError(f"{path} has no column of numbers. Check that it is the right file.")
    # Titles come before the first full row, and that one may be a heading.
    first = int(np.argmax(codes[:, numeric].all(axis=1)))
    first += not np.isfinite(values[first, numeric]).any()
    if (bad := ~np.isfinite(values := values[first:, numeric]).all(axis=1)).any():
        raise table.fault(first + bad.argmax(), "a number is missing or misspelt. Mend it.")
    return values.squeeze()
