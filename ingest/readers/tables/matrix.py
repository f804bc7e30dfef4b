"""A table as a matrix, with or without names on its rows and columns."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ingest.readers.tables.cells import MISSING, Table, as_weights, is_number, plain_name
from ingest.readers.tables.heading import IDENTIFIERS

BLANKS = (*MISSING, "-", ".", "—", "–")


@dataclass(frozen=True)
class Grid:
    """`rows` and `columns` are the names, where the table has them."""

    body: Table
    rows: list[str]
    columns: list[str]

    @classmethod
    def of(cls, table: Table, header: bool | None, square: bool) -> Grid:
        top = table.head[0]
        if table.named or header is None:
            header = table.named or _has_header(table, square)
        body = table[1:] if header and len(table) > 1 else table
        first = body.text(body.column(0)).fill_null("").to_list()
        is_named = any(map(_is_name, first))
        if body.is_distinct(0) and not is_named:
            is_named = _are_ids(body, first, top if header else None, square)
        if not header:
            return cls(body, first if is_named else [], [])
        has_corner = is_named and len(top) >= body.width
        return cls(body, first if is_named else [], top[1:] if has_corner else top)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.body), max(len(self.columns), self.body.width - bool(self.rows))

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """0 where a cell is empty, and NaN where it is no number."""
        rows, places, codes = self.body.cells()
        values = np.zeros((len(self.body), self.shape[1] + bool(self.rows)))
        inside = places >= bool(self.rows)
        values[rows[inside], places[inside]] = as_weights(self.body.text(codes[inside]))
        return values[:, bool(self.rows) :]

    @cached_property
    def matched(self) -> list[str]:
        """The columns' names as the rows spell them."""
        if not self.rows or {*self.rows} <= {*self.columns}:
            return self.columns
        # R calls unnamed columns V1, V2…, puts an X before a digit, and makes spaces dots.
        known = {f"v{at}": name for at, name in enumerate(self.rows, 1)}
        known |= {plain_name(name): name for name in self.rows}
        keys = zip(self.columns, map(plain_name, self.columns), strict=True)
        return [known.get(key, known.get(key.removeprefix("x"), name)) for name, key in keys]

    def is_adjacency(self) -> bool:
        """Whether it can be nothing else. A few edges with their weights make a square too."""
        n, width = self.shape
        if width < 2 or (n > width + 1 or width > 4 * n + 4):
            return False
        if self.rows and self.columns:
            shared = len({*self.rows} & {*self.matched})
            is_named = shared == n == width or (width > 2 and 2 * shared > max(n, 2))
            return is_named and bool(np.isnan(self.values).mean() < 0.6)
        is_numbered = self.rows and not any(map(_is_name, self.rows))
        if (
            n != width
            or (self.rows and n < 3 + bool(is_numbered))
            or np.isnan(values := self.values).mean() > 0.6
        ):
            return False
        is_level = len(np.unique(values.diagonal())) == 1
        if self.body.is_ragged and (
            values.diagonal().any() or (np.diff(self.body.widths) != 1).any()
        ):
            return False  # it is not even a lower triangle
        is_symmetric = n > 3 - is_level and np.allclose(values, values.T, equal_nan=True)
        is_binary = n > 3 and np.isin(values, (0, 1)).all()
        is_hollow = not np.nan_to_num(values.diagonal()).any() and (
            n > 2 or is_number(self.body.head[0][0])
        )
        return bool((n > 5 and not self.rows) or is_symmetric or is_binary or is_hollow)

    def checked(self, square: bool) -> NDArray[np.float64]:
        """The values, with the rows of a square one in its columns' order."""
        body, values = self.body, self.values
        for row, column in np.argwhere(np.isnan(values)):
            if (cell := body.word(self._codes[row, column + bool(self.rows)])) not in BLANKS:
                raise body.fault(row, f"{cell!r} is not a plain number. Write 0 for no edge.")
        short = body.widths < body.width
        if short[-1] and short.sum() == 1 < len(body) - 1 and body.codes.all():
            raise body.fault(-1, "the last row alone is short. Fill it in, with 0 for no edge.")
        for names, side in ((self.rows, "rows"), (self.columns, "columns")):
            if len({*names} - {""}) < len(names):
                twice = next(name for name in names if not name or names.count(name) > 1)
                raise body.question(
                    f"two {side} are named {twice!r}", "Name each one.", self.columns
                )
        if len(self.columns) not in (0, self.shape[1]):
            raise body.fault(body.widths.argmax(), "this row has more cells than the header.")
        if not square:
            return values
        odd = sorted({*self.rows} ^ {*self.matched}) if self.rows and self.columns else []
        if len(values) != self.shape[1] or (odd and len(odd) < 2 * len(values)):
            see = f", and do not have the same names: see {odd[0]!r}" if odd else ""
            raise body.question(
                f"this matrix's {len(values)} rows and {self.shape[1]} columns differ{see}",
                "Give each node a row and a column. If they are the two sides of a two-mode "
                "network, give --two-mode.",
                self.columns,
            )
        if self.rows and self.columns and not odd:
            place = {name: at for at, name in enumerate(self.rows)}
            return values[[place[name] for name in self.matched]]
        return values

    @property
    def nodes(self) -> list[str]:
        """Of a square one. The rows' names, in the columns' order if those have them too."""
        return self.matched if {*self.rows} <= {*self.matched} else self.rows

    @cached_property
    def _codes(self) -> NDArray[np.int32]:
        rows, places, codes = self.body.cells()
        found = np.zeros((len(self.body), self.body.width), np.int32)
        found[rows, places] = codes
        return found


def _has_header(table: Table, square: bool) -> bool:
    top, first = table.head[0], [row[0] for row in table.head[1:]]
    is_distinct = len({*top}) == len(top)
    lacks_corner = len(top) == table.width - 1 and not table[1:].is_ragged
    if any(map(_is_name, top[1:])) or (is_distinct and (not top[0] or lacks_corner)):
        return True
    if _is_name(top[0]):
        are_years = is_distinct and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in top[1:])
        return not any(map(_is_name, first)) or top[1 : len(first) + 1] == first or are_years
    if len(top) > 3 and _counts_up(top[1:]) and top[1 : len(first) + 1] == first:
        raise table.question(
            "the first row and column may number the nodes, or may be entries",
            "If they number them, give --header. If not, give --no-header.",
        )
    return len(top) > 2 and (
        is_distinct and len(table) == len(top) + 1 if square else _counts_up(top)
    )


def _are_ids(body: Table, first: list[str], top: list[str] | None, square: bool) -> bool:
    """Whether a first column of distinct numbers names the rows."""
    if top and (IDENTIFIERS.fullmatch(plain_name(top[0])) or len(top) < body.width):
        return True
    if top and _is_name(top[0]) and not any(map(_is_name, top[1:])):
        return True
    if square:
        return body.width > len(body) and (bool(top) or _counts_up(first))
    values = {cell for row in body.head for cell in row[1:]}
    return len(body) > 2 and (_counts_up(first) or values <= {"0", "1", ""})


def _is_name(cell: str) -> bool:
    return cell.lower() not in ("", "inf", *map(str.lower, BLANKS)) and not is_number(
        cell.replace("−", "-")
    )


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [*map(str, range(start, start + len(cells)))] for start in (0, 1))
