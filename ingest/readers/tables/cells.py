"""A table of text, whose rows may differ in length."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import Any, Self

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from store.errors import InputError

SAMPLE = 40  # rows that suggest a layout, before the whole file is checked against it
TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0", "t": "1", "f": "0", "y": "1", "n": "0"}
MISSING = ("NA", "N/A", "NaN", "nan", "#N/A", "null", "NULL", "None")
_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?|true|false", re.I)

Codes = NDArray[np.int32]
Coding = Callable[[list[pa.Array], bool], tuple[pa.Array, Codes]]


@dataclass(frozen=True)
class Table:
    """Each distinct cell is one of `words`, so that columns compare as integers. Word 0 is empty.

    `codes` holds the rows one after another, each up to its last filled cell. A table that is only
    read for its numbers may be `listed` instead, with a word for every filled cell.
    """

    path: Path
    words: pa.Array
    codes: Codes
    widths: Codes
    lines: Codes  # where each row stands in the file
    separator: str | None = None  # None if the file is not text
    comments: tuple[str, ...] = ()  # those at the top
    comment_lines: tuple[int, ...] = ()
    named: bool = False  # whether the first row is known to name the columns

    def __len__(self) -> int:
        return len(self.widths)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> Self:
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            first = self.widths[:start].sum()
            codes = self.codes[first : first + self.widths[start:stop].sum()]
        else:
            codes = self.codes[np.repeat(rows, self.widths)]
        return replace(self, codes=codes, widths=self.widths[rows], lines=self.lines[rows])

    @cached_property
    def width(self) -> int:
        return int(self.widths.max(initial=0))

    @cached_property
    def is_ragged(self) -> bool:
        return len(self.codes) < len(self) * self.width

    @cached_property
    def head(self) -> list[list[str]]:
        widths = self.widths[:SAMPLE].tolist()
        cells = iter(self.words.take(self.codes[: sum(widths)]).to_pylist())
        return [[*itertools.islice(cells, width)] for width in widths]

    def column(self, at: int) -> Codes:
        if at < self.width and not self.is_ragged:
            return self.codes[at :: self.width]
        places = np.cumsum(self.widths) - self.widths + at
        return np.where(at < self.widths, self.codes.take(places, mode="clip"), 0)

    def cells(self) -> tuple[NDArray[Any], NDArray[Any], Codes]:
        """The row, the column and the code of each filled cell."""
        rows, filled = np.repeat(np.arange(len(self)), self.widths), np.flatnonzero(self.codes)
        starts = np.cumsum(self.widths) - self.widths
        return rows[filled], filled - starts[rows[filled]], self.codes[filled]

    def holds(self, codes: Codes) -> NDArray[np.bool_]:
        """For each word, whether it is among these. The empty one never is."""
        found = np.zeros(len(self.words), bool)
        found[codes] = True
        found[0] = False
        return found

    def is_distinct(self, at: int) -> bool:
        return bool(self.holds(self.column(at)).sum() == len(self))

    def agreement(self, one: int, two: int) -> float:
        """The share of the rows in which two columns are equal, and so would make a loop."""
        return float(np.mean(self.column(one) == self.column(two)))

    def text(self, codes: Codes) -> pl.Series:
        """NULL where a cell is empty."""
        return pl.Series(self.words.take(pa.array(codes, mask=codes == 0)))

    def word(self, code: Any) -> str:
        return str(self.words[int(code)])

    def tidied(self, columns: bool = False) -> Self:
        """Without empty rows, or empty cells at a row's end; and if asked, empty columns."""
        if self.codes.all():
            return self if self.widths.all() else self[self.widths > 0]
        rows, places, filled = self.cells()
        if columns:
            places = np.cumsum(np.bincount(places) > 0)[places] - 1
        widths = np.zeros_like(self.widths)
        np.maximum.at(widths, rows, (places + 1).astype(np.int32))
        codes = np.zeros(widths.sum(), np.int32)
        codes[(np.cumsum(widths) - widths)[rows] + places] = filled
        return replace(self, codes=codes, widths=widths)[widths > 0]

    def fault(self, row: Any, cause: str) -> InputError:
        where = "line" if self.separator else "row"
        return InputError(f"{self.path}, {where} {self.lines[int(row)]}: {cause}")

    def question(self, cause: str, remedy: str, above: Sequence[str] = ()) -> InputError:
        """The refusal of a table that can be read in more than one way."""
        rows = filter(None, [above, *self.head[:4]])
        shown = "".join(f"\n    {shorten(' | '.join(row), 92, placeholder=' …')}" for row in rows)
        printable = re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", "?", shown)
        return InputError(f"{self.path}: {cause}. Its first rows:{printable}\n{remedy}")


def plain_name(text: str | None) -> str:
    """A column's name, whatever its case and spacing."""
    return re.sub(r"[\W_]+", "_", (text or "").casefold()).strip("_")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def as_numbers(cells: pl.Series) -> NDArray[np.float64]:
    """NaN where a cell is no number. A comma is a decimal point, unless it could mark thousands."""
    if (plain := cells.cast(pl.Float64, strict=False)).null_count() == cells.null_count():
        return plain.fill_null(np.nan).to_numpy() if plain.has_nulls() else plain.to_numpy()
    commas = cells.filter(cells.str.contains(",", literal=True))
    decimal = not commas.str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
    if decimal and not cells.str.contains(".", literal=True).any():
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False).fill_null(np.nan).to_numpy()


def as_weights(cells: pl.Series) -> NDArray[np.float64]:
    """As `as_numbers`, with true and false as 1 and 0, and a typeset minus sign."""
    if np.isnan(numbers := as_numbers(cells)).sum() == cells.null_count():
        return numbers
    cells = cells.str.to_lowercase().str.replace("−", "-")
    words = {*cells.filter(np.isnan(numbers)).drop_nulls().unique()} - {*map(str.lower, MISSING)}
    return as_numbers(cells.replace(TRUTHS) if words <= TRUTHS.keys() else cells)


def listed(cells: list[pa.Array], trimmed: bool = False) -> tuple[pa.Array, Codes]:
    """As `encoded`, but equal cells are not sought out. Measurements have none."""
    words = pa.concat_arrays([pa.array([""], cells[0].type), *cells])
    words = words if trimmed else pc.utf8_trim_whitespace(words)
    codes = np.arange(1, len(words), dtype=np.int32)
    codes[np.asarray(pc.binary_length(words))[1:] == 0] = 0
    return words, codes


def encoded(cells: list[pa.Array], trimmed: bool = False) -> tuple[pa.Array, Codes]:
    """The distinct words, and each cell's place among them."""
    coded = pa.chunked_array([pa.array([""], cells[0].type), *cells]).dictionary_encode()
    words = coded.chunk(0).dictionary
    codes = np.concatenate([np.asarray(chunk.indices) for chunk in coded.chunks])[1:]
    if trimmed or (bare := pc.utf8_trim_whitespace(words)).equals(words):
        return words, codes
    again = bare.dictionary_encode()
    return again.dictionary, np.asarray(again.indices)[codes]
