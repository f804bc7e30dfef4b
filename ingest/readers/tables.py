"""A text table as people save it: with any usual separator, comments and empty rows."""

import codecs
import csv
import gzip
import io
import itertools
import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from store.errors import InputError

SAMPLE = 200  # rows that the layout is judged by
_COMMENT = rb"(?m)^ *[#%](?:[ \t#%].*)?$"
_TRAILING_COMMENT = rb"| # .*$"
_SPACED = re.compile(r"\s*[^\s,;|]+ +[^\s,;|]+ +(\{|-?\d+,\d+\s*$)")  # its commas part no columns


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be unzipped: {error}. Fetch it again.") from None


@dataclass(frozen=True)
class Table:
    """`cells` holds trimmed text, NULL where empty, and `lines` says where each row stands."""

    path: Path
    cells: pl.DataFrame
    lines: pl.Series
    separator: str = ","
    comments: tuple[str, ...] = ()  # those at the top
    named: bool = False  # whether the first row is known to name the columns

    def __getitem__(self, rows: slice | pl.Series) -> Self:
        if isinstance(rows, slice):
            return replace(self, cells=self.cells[rows], lines=self.lines[rows])
        return replace(self, cells=self.cells.filter(rows), lines=self.lines.filter(rows))

    def column(self, at: int) -> pl.Series:
        return self.cells.to_series(at)

    def trimmed(self) -> Self:
        """Without its empty columns."""
        filled = [column for column in self.cells if column.null_count() < len(column)]
        return replace(self, cells=pl.DataFrame(filled))

    def without_comments(self) -> Self:
        """`#a b` is a comment, unless other rows show that names can start so."""
        table = self
        for mark in "#%":
            first, second = table.column(0), table.column(min(1, table.cells.width - 1))
            marked = first.str.starts_with(mark).fill_null(False)
            if marked.any() and not second.str.starts_with(mark).any():
                if (
                    self.separator != " "
                ):  # a full row below the top is data, unless it hides a name
                    hides = first.str.slice(1).is_in(pl.concat([first, second]).implode())
                    marked &= ((~marked).cum_sum() == 0) | second.is_null() | hides
                table = table[~marked]
        return table

    def fault(self, row: int, cause: str) -> InputError:
        where = "row" if self.named else "line"
        return InputError(f"{self.path}, {where} {self.lines[row]}: {cause}")


def read_table(path: Path, data: bytes | None = None) -> Table:
    data = read_bytes(path) if data is None else data
    if data.startswith(b"PAR1"):
        return _parquet(path, data)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError(f"{path} is a workbook or an archive. Save it as CSV, or end it in .gz.")
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        head = [line.decode() for line in itertools.islice(io.BytesIO(data), 10 * SAMPLE)]
        if b"\0" in data:
            raise UnicodeError
        comments = tuple(itertools.takewhile(lambda line: line[0] in "#%\n", head))
        sample = [line for line in head if line.strip(" \t\n,;") and line.lstrip()[0] not in "#%"]
        separator = _separator(sample[:SAMPLE] or head)
        cells = _split(data, separator, head := head[: len(comments) + 2 * SAMPLE])
        if separator == "\t" and _spaces_stand_for_tabs(cells):
            cells = _split(data, separator := " ", head)
    except (UnicodeError, csv.Error, pl.exceptions.PolarsError) as error:
        raise _unreadable(path, data, error) from None
    table = Table(
        path,
        cells,
        pl.int_range(1, len(cells) + 1, dtype=pl.Int32, eager=True),
        separator,
        comments,
    )
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if not filled.any():
        raise InputError(f"{path} has no rows. Check that it is the right file.")
    return (table if filled.all() else table[filled]).trimmed()


def _separator(lines: list[str]) -> str:
    if 2 * sum(bool(_SPACED.match(line)) for line in lines) > len(lines):
        return " "
    for separator in filter("".join(lines).__contains__, "\t;|,"):
        split = [row for row in csv.reader(lines, delimiter=separator) if len(row) > 1]
        if 2 * len(split) > len(lines):
            return separator
    return " "


def _split(data: bytes, separator: str, head: list[str]) -> pl.DataFrame:
    """One row a line. A spare column catches what a later, longer row has beyond the head's."""
    if separator == " ":
        data = data.replace(b"\t", b" ")
        if b"  " in data or b"\n " in data or data.startswith(b" "):
            data = re.sub(rb"(?m)^ +|(?<= ) +", b"", data)
    # Comments go before the parser sees their stray quotes. Their lines stay, to keep the count.
    end = data.find(b"\n", max(data.rfind(b"#"), data.rfind(b"%"), 0)) + 1 or len(data)
    top = re.sub(_COMMENT + (_TRAILING_COMMENT if separator == " " else b""), b"", data[:end])
    rows = (
        line.split(None if separator == " " else separator) for line in head if line[:2] != "# "
    )
    width = 1 + max(map(len, rows), default=1)
    names = separator.join(f"c{at}" for at in range(width)).encode()
    data = b"".join([names, b"\n", top, memoryview(data)[end:]])
    quoted = b'"' in data and (b'\n"' in data or f'{separator}"'.encode() in data or b' "' in data)
    if quoted and separator not in " \t":
        data = re.sub(rb'(?m)(^|\%b) +"' % separator.encode(), rb'\1"', data)
    frame = pl.read_csv(
        data,
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
        quote_char='"' if quoted else None,
    )
    trimmed = pl.all().str.strip_chars()
    if not data.isascii():  # an accent can be encoded in two ways
        trimmed = trimmed.str.normalize("NFC")
    return frame.select(pl.when(trimmed != "").then(trimmed).name.keep())


def _spaces_stand_for_tabs(cells: pl.DataFrame) -> bool:
    """Whether there are spaces, and only in rows that have no tab."""
    spaced = cells.filter(pl.any_horizontal(pl.all().str.contains(" ", literal=True)))
    return len(spaced) > 0 and not any(column.count() for column in spaced[:, 1:])


def _unreadable(path: Path, data: bytes, error: Exception) -> InputError:
    for number, line in enumerate(io.BytesIO(data), 1):
        if b"\0" in line or line.decode(errors="ignore").encode() != line:
            return InputError(f"{path}, line {number}: this is not UTF-8 text. Save it as UTF-8.")
        if line.count(b'"') % 2 and line[:1] not in b"#%":
            return InputError(f"{path}, line {number}: a quote is not closed. Close or remove it.")
    return InputError(f"{path} is not a table: {str(error).splitlines()[0]}. Save it as CSV.")


def _parquet(path: Path, data: bytes) -> Table:
    try:
        frame = pl.read_parquet(data)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{path} is cut short or damaged: {error}. Fetch it again.") from None
    # pandas writes its index last, and may hold whole numbers as floats.
    columns = sorted(frame, key=lambda column: not column.name.startswith("__index_level"))
    frame = frame.select(
        column.cast(pl.String).str.strip_suffix(".0" * column.dtype.is_float())
        for column in columns
        if not column.dtype.is_nested()
    ).rename({"__index_level_0__": "index"}, strict=False)
    cells = pl.concat([pl.DataFrame({name: [name] for name in frame.columns}), frame])
    return Table(path, cells, pl.int_range(len(cells), eager=True), named=True)


def plain_name(text: str | None) -> str:
    """A column's name, whatever its case and spacing."""
    return re.sub(r"[\W_]+", "_", (text or "").casefold()).strip("_")


def as_numbers(cells: pl.Series) -> NDArray[np.float64]:
    """NaN where a cell is no number. A comma is a decimal point, unless it could mark thousands."""
    if (plain := cells.cast(pl.Float64, strict=False)).null_count() == cells.null_count():
        return plain.fill_null(np.nan).to_numpy() if plain.has_nulls() else plain.to_numpy()
    commas = cells.filter(cells.str.contains(",", literal=True))
    decimal = not commas.str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
    if decimal and not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()


def read_numbers(path: Path) -> NDArray[Any]:
    """A file's one column or row of numbers, or its matrix. Headings and names are passed over."""
    table = read_table(path).without_comments()
    values = np.column_stack([as_numbers(column) for column in table.cells])
    numeric = np.isfinite(values[-1]) | (np.isfinite(values).mean(axis=0) > 0.5)
    if not numeric.any():
        raise InputError(f"{path} has no column of numbers. Check that it is the right file.")
    # Titles come before the first full row, and that one may be a heading.
    first = int(
        np.argmax(table.cells.select(pl.all().is_not_null()).to_numpy()[:, numeric].all(axis=1))
    )
    first += not np.isfinite(values[first, numeric]).any()
    if (bad := ~np.isfinite(values := values[first:, numeric]).all(axis=1)).any():
        raise table.fault(first + int(bad.argmax()), "a number is missing or misspelt. Mend it.")
    return values.squeeze()
