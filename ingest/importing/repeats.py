"""Which of a file's rows an earlier import has brought in, so that none comes in twice.

Rows are known by their values, whatever their order. Two graphs can give equal values by chance,
so rows count as repeats only if the two files share more of them than chance would give.
"""

import hashlib
import io
from collections.abc import Callable

import numpy as np
import polars as pl
import scipy

from ingest.readers.tables.cells import Table
from store import files
from store.errors import InputError
from store.ledger import Ledger
from store.locks import reading
from store.schema import SAMPLED

POINT, KEY = ["curve", "delta"], ["curve", "delta", "realization"]
DIGITS = 14  # that any program's text keeps
BEYOND_CHANCE = 1e-4


def source_of(body: Table) -> str:
    body = body.tidied(columns=True)
    frame = pl.DataFrame({str(at): body.text(body.column(at)) for at in range(body.width)})
    frame.write_csv(cells := io.BytesIO(), include_header=False)
    return f"import:{hashlib.sha256(cells.getbuffer()).hexdigest()[:16]}"


def unseen(
    ledger: Ledger, source: str, points: pl.DataFrame, rows: pl.DataFrame, overlaps: bool | None
) -> pl.DataFrame:
    """The rows that the store lacks. `overlaps` says whether earlier files hold the same graphs."""
    values = rows.drop("point", "realization").columns
    if not (earlier := _imported(ledger, [*KEY, *values]).partition_by("source", as_dict=True)):
        return rows
    rows = rows.hstack(points.select(POINT)[rows["point"]])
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
            ours, other, steps = _alike(rows, other, shared[len(POINT) :])
            repeats = _matched(ours, other, shared)
            if len(repeats) and (overlaps or _same_graphs(ours, other, steps, len(repeats))):
                rows = rows.join(repeats, KEY, how="anti", maintain_order="left")
    return rows.drop(POINT)


def _alike(
    rows: pl.DataFrame, other: pl.DataFrame, values: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, float]]:
    """Both rounded as the coarser is, column by column, and each column's last place."""
    roundings = {name: max(_rounding(rows[name]), _rounding(other[name])) for name in values}
    rounded = [
        pl.col(name).round_sig_figs(digits) if significant else pl.col(name).round(digits)
        for name, (_, significant, digits) in roundings.items()
    ]
    steps = {name: step for name, (step, _, _) in roundings.items()}
    rows, other = rows.with_columns(rounded), other.with_columns(rounded)
    floats = [name for name in values if rows[name].dtype.is_float()]
    return rows.with_columns(_snapped(rows[name], other[name]) for name in floats), other, steps


def _rounding(column: pl.Series) -> tuple[float, bool, int]:
    """Its last place's size, whether it counts significant digits or decimals, and how many."""
    some = column.cast(float).drop_nulls().gather_every(len(column) // 1000 + 1)
    exponents = some.filter(some != 0).abs().log10().floor()
    size = float(exponents.sum()) / max(len(exponents), 1)

    def fewest(rounded: Callable[[int], pl.Series], start: int, most: int) -> int:
        exact = (d for d in range(start, most) if np.allclose(rounded(d), some, 1e-15, 0))
        return next(exact, most)

    decimals, digits = fewest(some.round, 0, 30), fewest(some.round_sig_figs, 1, DIGITS)
    if 10.0**-decimals >= 10.0 ** (size + 1 - digits):
        return 10.0**-decimals, False, decimals
    return 10.0 ** (size + 1 - digits), True, digits


def _snapped(column: pl.Series, to: pl.Series) -> pl.Series:
    """Takes the other's value where they differ in the last digit kept, as rounding twice can."""
    ours, theirs = column.to_numpy(), np.append(np.sort(to.drop_nulls().to_numpy()), np.inf)
    slack = np.abs(ours) * 1.1 * 10.0 ** (1 - DIGITS)
    near = theirs[np.searchsorted(theirs, ours - slack).clip(max=len(theirs) - 1)]
    return pl.Series(column.name, np.where(near <= ours + slack, near, ours), nan_to_null=True)


def _matched(rows: pl.DataFrame, others: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    """Those of the rows that can be paired off with equal ones among the others."""
    ours, theirs = (
        each.select(columns).with_columns(turn=pl.int_range(pl.len()).over(columns))
        for each in (rows, others)
    )
    found = ours.with_row_index().join(theirs, [*columns, "turn"], how="semi", nulls_equal=True)
    return rows[found["index"]]


def _same_graphs(
    rows: pl.DataFrame, other: pl.DataFrame, steps: dict[str, float], matches: int
) -> bool:
    """Two graphs' rows are equal by chance as often as they are within each file, and at least as
    often as the finest column's last place and spread imply.
    """
    columns = [*POINT, *steps]
    ours, theirs = (
        each.group_by(columns)
        .len()
        .group_by(POINT)
        .agg(rows=pl.col("len").cast(float).sum(), squares=(pl.col("len").cast(float) ** 2).sum())
        for each in (rows, other)
    )
    shares = (step / (3.5 * pl.col(name).std()) for name, step in steps.items())
    both = pl.concat([rows.select(columns), other.select(columns)])
    floors = both.group_by(POINT).agg(floor=pl.min_horizontal(1.0, *shares))
    counts = ours.join(theirs, POINT).join(floors, POINT).drop(POINT)
    a, a_squares, b, b_squares, floor = counts.to_numpy().T
    equal, pairs = (a_squares - a + b_squares - b) / 2, (a * (a - 1) + b * (b - 1)) / 2
    chance = np.sum(np.maximum(equal / pairs.clip(min=1), floor) * a * b)
    # With room for that estimate's error.
    if scipy.special.pdtrc(matches - 1, 1.2 * chance) < BEYOND_CHANCE:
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
