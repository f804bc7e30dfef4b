"""Which of a file's rows an earlier import has brought in, so that none comes in twice.

Rows are known by their values, whatever their order. Two graphs can give equal values by chance,
so rows count as repeats only if the two files share more of them than chance would give.
"""

import hashlib
import io
import math

import polars as pl

from ingest.readers.tables import Table
from store import files
from store.errors import InputError
from store.ledger import Ledger
from store.locks import reading
from store.schema import SAMPLED

POINT, KEY = ["curve", "delta"], ["curve", "delta", "realization"]
DIGITS = 10  # that survive a spreadsheet


def source_of(body: Table) -> str:
    body.trimmed().cells.write_csv(cells := io.BytesIO(), include_header=False)
    return f"import:{hashlib.sha256(cells.getbuffer()).hexdigest()[:16]}"


def unseen(
    ledger: Ledger, source: str, rows: pl.DataFrame, values: list[str], overlaps: bool | None
) -> pl.DataFrame:
    """The rows that the store lacks. `overlaps` says whether earlier files hold the same graphs."""
    earlier = _imported(ledger, [*KEY, *values]).partition_by("source", as_dict=True)
    if (own := earlier.pop((source,), None)) is not None:
        held = [*KEY, *(name for name in values if own[name].count())]
        if held == KEY or len(_matched(own.cast(rows.select(held).schema), rows, held)) < len(own):
            raise InputError(
                f"This file was imported before as {own['curve'][0]}, with other points or "
                "values. Give the same columns and constants as then, or use another store."
            )
        rows = rows.join(own.cast(rows.select(KEY).schema), KEY, how="anti", maintain_order="left")
    for other in sorted(earlier.values(), key=len, reverse=True) if overlaps is not False else ():
        shared = [*POINT, *(name for name in values if other[name].count())]
        if shared != POINT and len(rows):
            other = other.cast(rows.select("realization", *shared).schema)
            repeats = _matched(rows, other, shared)
            if len(repeats) and (overlaps or _same_graphs(rows, other, shared, len(repeats))):
                rows = rows.join(repeats, KEY, how="anti", maintain_order="left")
    return rows


def _rounded(rows: pl.DataFrame, columns: list[str], digits: int = DIGITS) -> pl.DataFrame:
    return rows.select(columns).with_columns(pl.col(pl.Float64).round_sig_figs(digits))


def _matched(rows: pl.DataFrame, others: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """Those of the rows that can be paired off with equal ones among the others."""
    ours, theirs = (
        _rounded(each, columns).with_columns(turn=pl.int_range(pl.len()).over(columns))
        for each in (rows, others)
    )
    found = ours.with_row_index().join(theirs, [*columns, "turn"], how="semi", nulls_equal=True)
    return rows[found["index"]]


def _same_graphs(rows: pl.DataFrame, other: pl.DataFrame, columns: list[str], matches: int) -> bool:
    """How often values recur within each file shows how often they would between the two."""
    ours, theirs = (
        _rounded(each, columns)
        .group_by(columns)
        .len()
        .group_by(POINT)
        .agg(rows=pl.col("len").cast(float).sum(), squares=(pl.col("len").cast(float) ** 2).sum())
        for each in (rows, other)
    )
    a, a_squares, b, b_squares = ours.join(theirs, POINT).drop(POINT).to_numpy().T
    equal, pairs = (a_squares - a + b_squares - b) / 2, (a * (a - 1) + b * (b - 1)) / 2
    # Values of few digits could recur even if none has been seen to.
    allowance = 3 * _rounded(rows, columns).equals(_rounded(rows, columns, 7))
    chance = float(((equal + allowance) / pairs.clip(min=1) * a * b).sum())
    if matches > chance + 5 * math.sqrt(chance):
        return True
    if 2 * matches < (smaller := min(a.sum(), b.sum())) or matches == 1 < max(a.sum(), b.sum()) / 9:
        return False
    in_place = len(_matched(rows, other, [*columns, "realization"]))
    if not equal.any() or matches == a.sum() == b.sum() or in_place == smaller:
        return True
    raise InputError(
        f"{matches:,} rows equal those of an earlier import, but with so few digits that may be "
        "chance. Add --overlaps if the files share graphs, or --no-overlaps if they do not."
    )


def _imported(ledger: Ledger, columns: list[str]) -> pl.DataFrame:
    store, parts = ledger.store, [pl.DataFrame(schema={"source": pl.String})]
    if store.exists():
        with reading(store):
            for folder in store.folders(ledger.table):
                for path, footer in ledger.footers(folder).items():
                    if any(stream.source != SAMPLED for stream in footer.holdings):
                        table = files.read(path, ledger.table, ["source", *columns])
                        parts.append(pl.DataFrame(table).filter(pl.col("source") != SAMPLED))
    return pl.concat(parts, how="diagonal")
