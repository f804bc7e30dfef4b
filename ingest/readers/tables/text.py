"""A table in text, with any usual separator, comments and quotes."""

import codecs
import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.readers.source import Source
from ingest.readers.tables.cells import Coding, Table, encoded
from store.errors import InputError

BLOCK, THREADS = 2**22, 2  # bytes that are split at once, and blocks
_COMMENT = rb"(?m)^ *[#%](?:[ \t#%].*)?$"
_TRAILING_COMMENT = rb"|[ \t]# .*$"
_SPACED = re.compile(r"\s*[^\s,;|]+ +[^\s,;|]+ +(\{|-?\d+,\d+\s*$)")  # its commas part no columns


def read_text(source: Source, given: str | None, coding: Coding = encoded) -> Table:
    data = source.data
    if not data.isascii() or b"\r" in data:
        data = unicodedata.normalize("NFC", source.text()).encode()
    if b"\0" in data:
        raise source.not_text(source.data.index(b"\0"))
    lines = codecs.iterdecode(io.BytesIO(data), "utf-8")
    comments = tuple(itertools.takewhile(lambda line: line[0] in "#%\n", lines))
    start = sum(len(line.encode()) for line in comments)
    separator = given or _separator(data[start : start + 2**16] or data[: 2**16])
    table = _split(source.path, data, separator, coding)
    if separator == "\t" and not given and b" " in data and _spaces_stand_for_tabs(table):
        table = _split(source.path, data, " ", coding)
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


def _split(path: Path, data: bytes, separator: str, coding: Coding) -> Table:
    # Comments go before the parser sees their stray quotes. Their lines stay, to keep the count.
    removed: tuple[int, ...] = ()
    if (last := max(data.rfind(b"#"), data.rfind(b"%"))) >= 0:
        end = data.find(b"\n", last) + 1 or len(data)
        pattern = _COMMENT + (_TRAILING_COMMENT if separator == " " else b"")
        top = data[: data.rfind(b"%") + 1].split(b"\n")
        removed = tuple(at for at, line in enumerate(top, 1) if line[:1] == b"%")
        data = b"".join([re.sub(pattern, b"", data[:end]), memoryview(data)[end:]])
    lines: list[int] = []
    blocks = [*(_quoted(path, data, separator, lines) if b'"' in data else _plain(data, separator))]
    widths = np.concatenate([np.diff(block.offsets) for block in blocks])
    places = np.array(lines, np.int32) if lines else np.arange(1, len(widths) + 1, dtype=np.int32)
    is_bare = data.isascii() and not any(space in data for space in b" \t\v\f\x1c\x1d\x1e\x1f")
    trimmed = not lines and (separator == " " or is_bare)
    words, codes = coding([block.values for block in blocks], trimmed)
    return Table(path, words, codes, widths, places, separator, comment_lines=removed).tidied()


def _plain(data: bytes, separator: str) -> Iterator[pa.ListArray]:
    def split(start: int, end: int) -> pa.ListArray:
        block = data[start + 1 : end] if end < len(data) else data[start + 1 :].rstrip(b"\n")
        lines = pc.split_pattern(pa.array([block], pa.string()), "\n").values
        if separator == " ":
            return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        return pc.split_pattern(lines, separator)

    ends = [-1]
    while (end := data.find(b"\n", ends[-1] + BLOCK)) >= 0:
        ends.append(end)
    if len(ends) == 1:
        yield split(-1, len(data))
        return
    with ThreadPoolExecutor(THREADS) as threads:
        yield from threads.map(split, ends, [*ends[1:], len(data)])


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
