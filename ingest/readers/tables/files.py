"""A table as people save it: text with any usual separator, Parquet, or a workbook."""

import codecs
import csv
import io
import itertools
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ingest.readers.source import Source
from ingest.readers.tables.cells import Codes, Table, as_numbers
from store.errors import InputError

BLOCK = 2**22  # bytes that are split at once
_COMMENT = rb"(?m)^ *[#%](?:[ \t#%].*)?$"
_TRAILING_COMMENT = rb"|[ \t]# .*$"
_SPACED = re.compile(r"\s*[^\s,;|]+ +[^\s,;|]+ +(\{|-?\d+,\d+\s*$)")  # its commas part no columns
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_table(source: Source, separator: str | None = None) -> Table:
    if source.data.startswith(b"PAR1"):
        table = _parquet(source)
    elif source.data.startswith((b"PK\3\4", _OLD_WORKBOOK)):
        table = _workbook(source)
    else:
        table = _text(source, separator)
    source.require_no_part()
    if not len(table):
        cause = "only comments" if any(map(str.strip, table.comments)) else "no rows"
        raise InputError(f"{source.path} has {cause}. Check that it is the right file.")
    return table


def _text(source: Source, given: str | None) -> Table:
    data = source.data
    if not data.isascii() or b"\r" in data:
        data = unicodedata.normalize("NFC", source.text()).encode()
    if b"\0" in data:
        raise source.not_text(source.data.index(b"\0"))
    lines = codecs.iterdecode(io.BytesIO(data), "utf-8")
    comments = tuple(itertools.takewhile(lambda line: line[0] in "#%\n", lines))
    start = sum(len(line.encode()) for line in comments)
    separator = given or _separator(data[start : start + 2**16] or data[: 2**16])
    table = _split(source.path, data, separator)
    if separator == "\t" and not given and b" " in data and _spaces_stand_for_tabs(table):
        table = _split(source.path, data, " ")
    return replace(table, comments=comments)


def _separator(top: bytes) -> str:
    """The first of tab, semicolon, bar and comma that parts most rows, or else white space."""
    if present := [each for each in "\t;|," if each.encode() in top]:
        lines = top.decode(errors="ignore").split("\n", 100)[:100]
        lines = [line for line in lines if line.strip(" \t,;")]
        lines = [line for line in lines if line.lstrip()[0] not in "#%"] or lines
        for each in present if 2 * sum(map(bool, map(_SPACED.match, lines))) <= len(lines) else ():
            if 2 * sum(len(row) > 1 for row in csv.reader(lines, delimiter=each)) > len(lines):
                return each
    return " "


def _spaces_stand_for_tabs(table: Table) -> bool:
    """Whether there are spaces, and only between numbers or in rows that have no tab."""
    spaced = np.asarray(pc.match_substring(table.words, " "))
    numbers = np.asarray(pc.match_substring_regex(table.words, r"^([-+]?\d[\d.eE+-]*( +|$))+$"))
    tabbed = table[table.widths > 1].codes
    return bool(spaced.any() and tabbed.all() and not (spaced & ~numbers)[tabbed].any())


def _split(path: Path, data: bytes, separator: str) -> Table:
    # Comments go before the parser sees their stray quotes. Their lines stay, to keep the count.
    removed: tuple[int, ...] = ()
    if (last := max(data.rfind(b"#"), data.rfind(b"%"))) >= 0:
        end = data.find(b"\n", last) + 1 or len(data)
        pattern = _COMMENT + (_TRAILING_COMMENT if separator == " " else b"")
        top = data[:end].split(b"\n")
        removed = tuple(at for at, line in enumerate(top, 1) if line[:1] == b"%")
        data = b"".join([re.sub(pattern, b"", data[:end]), memoryview(data)[end:]])
    lines: list[int] = []
    blocks = [*(_quoted(path, data, separator, lines) if b'"' in data else _plain(data, separator))]
    widths = np.concatenate([np.diff(block.offsets) for block in blocks])
    places = np.array(lines, np.int32) if lines else np.arange(1, len(widths) + 1, dtype=np.int32)
    words, codes = _encoded([block.values for block in blocks], separator == " " and not lines)
    return Table(path, words, codes, widths, places, separator, comment_lines=removed).tidied()


def _plain(data: bytes, separator: str) -> Iterator[pa.ListArray]:
    start = 0
    while start <= len(data):
        end = data.find(b"\n", start + BLOCK) if len(data) > start + BLOCK else -1
        block = data[start:end] if end >= 0 else data[start:].rstrip(b"\n")
        lines = pc.split_pattern(pa.array([block], pa.string()), "\n").values
        if separator == " ":
            yield pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            yield pc.split_pattern(lines, separator)
        start = end + 1 if end >= 0 else len(data) + 1


def _quoted(path: Path, data: bytes, separator: str, lines: list[int]) -> Iterator[pa.ListArray]:
    """Also notes in `lines` where each row starts, as a quoted cell may span several."""
    data = data.replace(b"\t", b" ") if separator == " " else data
    # Padding after a closing quote is harmless, and anything else there is a fault.
    data = re.sub(rb'" +(?=%b|\n)' % re.escape(separator.encode()), b'"', data)
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    reader, rows = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True), []
    lines.append(1)
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
            if len(rows) == 500:  # more would keep the garbage collector busy
                yield pa.array(rows, pa.list_(pa.string()))
                rows.clear()
    except csv.Error:
        raise InputError(
            f"{path}, line {lines[-1]}: a quote is not closed at the end of its cell. "
            'Close or remove it, or write a quote inside a cell as "".'
        ) from None
    lines.pop()
    yield pa.array(rows, pa.list_(pa.string()))


def _encoded(cells: list[pa.Array], trimmed: bool = False) -> tuple[pa.Array, Codes]:
    """The distinct words, and each cell's place among them."""
    coded = pa.chunked_array([pa.array([""], cells[0].type), *cells]).dictionary_encode()
    words = coded.chunk(0).dictionary
    codes = np.concatenate([np.asarray(chunk.indices) for chunk in coded.chunks])[1:]
    if trimmed or (bare := pc.utf8_trim_whitespace(words)).equals(words):
        return words, codes
    again = bare.dictionary_encode()
    return again.dictionary, np.asarray(again.indices)[codes]


def from_frame(path: Path, frame: pl.DataFrame, named: bool) -> Table:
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
    words, codes = _encoded(columns or [pa.array([], pa.string())])
    rows = len(frame) + named if columns else 0
    widths, lines = np.full(rows, frame.width, np.int32), np.arange(rows, dtype=np.int32)
    by_row = codes.reshape(frame.width, rows).T.ravel()
    return Table(path, words, by_row, widths, lines + (not named), named=named).tidied()


def _parquet(source: Source) -> Table:
    try:
        frame = pl.read_parquet(source.data)
        about = json.loads(pl.read_parquet_metadata(source.data).get("pandas", "{}"))
    except (pl.exceptions.PolarsError, OSError, ValueError) as error:
        raise source.malformed("Parquet", error) from None
    # pandas writes its index last.
    columns = sorted(frame, key=lambda column: column.name not in about.get("index_columns", []))
    frame = frame.select(column for column in columns if not column.dtype.is_nested())
    return from_frame(source.path, frame.rename({"__index_level_0__": "index"}, strict=False), True)


def _workbook(source: Source) -> Table:
    import fastexcel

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


def without_comments(table: Table) -> Table:
    """`#a b` is a comment, unless other rows show that names can start so."""
    for mark in "#%":
        if not pc.any(starts := pc.starts_with(table.words, mark)).as_py():
            continue
        first, second = table.column(0), table.column(1)
        marked, is_marked = np.asarray(starts)[first], np.asarray(starts)
        if marked.any() and not is_marked[second].any():
            if (
                table.separator != " "
            ):  # full rows are data if one is below the top or ends at a node
                names = table.text(np.concatenate([first, second])).implode()
                hides = table.text(first).str.slice(1).is_in(names).fill_null(False).to_numpy()
                is_top, is_full = np.cumsum(~marked) == 0, (second != 0) & ~hides
                is_edge = ~is_top | table.holds(second[~marked])[second]
                marked &= ~(is_full & (marked & is_full & is_edge).any())
            if not table.separator:  # a sheet has no lines of text to keep its heading in
                top = table[np.cumsum(~marked) == 0].head
                table = replace(table, comments=tuple("\t".join(row) for row in top))
            table = table[~marked]
    return table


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
