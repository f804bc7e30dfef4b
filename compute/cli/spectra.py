"""What a run ends with, where it measured spectra."""

import math
from collections.abc import Iterator

import polars as pl
from rich.table import Table

import queries
from compute.cli.printing import Row, by_curve, cell_with_error, say, table_of
from ingest.spelling import spell

# The tables' headings, and the columns under them. Each is shown with its `_se`, if it has one.
ENERGY_COLUMNS = {
    "ΔE": "delta_energy",
    "by plain means": "delta_energy_plain",
    "theory": "theory_cavity",
}
EXTREME_COLUMNS = {
    "second eigenvalue": "lambda_2_abs",
    "modularity eigenvalue": "modularity_lambda",
}


def show_spectra(result: pl.DataFrame) -> None:
    if result.is_empty():
        return
    by_curve(result, _spectral_answer, _spectral)
    notes = ["A ± is one standard error."]
    if result["delta_energy"].drop_nulls().ne(0).any():
        notes.append(
            "The energy is the sum of the eigenvalues' sizes, and ΔE is its mean less that "
            "with no groups."
        )
    if result["theory_cavity"].count():
        notes.append("The theory is the cavity theory, which is not fitted.")
    say(*notes)
    if result["baseline"].has_nulls():
        axis = result.filter(pl.col("baseline").is_null())["axis"][0]
        say(f"For ΔE and thresholds, add --baseline X: the {axis} at which there are no groups.")


def _has_energy(rows: pl.DataFrame) -> bool:
    """A baseline alone has no change to show."""
    return rows["delta_energy"].is_not_null().all() and (rows["delta"] != rows["baseline"]).any()


def _spectral_answer(rows: pl.DataFrame) -> Iterator[str]:
    points = sorted(rows.to_dicts(), key=lambda row: abs(row["delta"] - (row["baseline"] or 0)))
    first, last = points[0], points[-1]

    def at(row: Row, column: str) -> str:
        where = f" at {row['axis']} = {spell(row['delta'])}" if row["axis"] else ""
        return queries.with_error(row[column], row[f"{column}_se"]) + where

    if _has_energy(rows):
        yield f"The change in mean energy is {at(last, 'delta_energy')}."
    elif first["lambda_2_abs"] is not None and last["lambda_2_abs"] is not None:
        ends = [at(row, "lambda_2_abs") for row in (points[:1] + points[1:][-1:])]
        yield f"The second eigenvalue's mean size is {', and '.join(ends)}."
    if threshold := last["threshold"]:
        yield f"The detectability threshold is at delta = {threshold:.2f}."
        if len(below := rows.drop_nulls("moves_below")):
            z = (below["delta_energy"] / below["delta_energy_se"]).abs()
            clearest = below.row(z.arg_max(), named=True)
            if clearest["moves_below"]:
                yield f"Even below it there is a change, of {at(clearest, 'delta_energy')}."
            else:
                yield "Below it, each change is within four standard errors of zero."


def _spectral(rows: pl.DataFrame) -> Table:
    """Each column to two digits of its least error."""

    def style(column: str) -> str:
        errors = rows[f"{column}_se" if f"{column}_se" in rows else "delta_energy_se"]
        least = min((each for each in errors if each and each > 1e-7), default=0.001)
        return f"z.{min(max(1 - math.floor(math.log10(least)), 0), 6)}f"

    columns = ENERGY_COLUMNS if _has_energy(rows) else EXTREME_COLUMNS
    shown = {
        name: (column, style(column)) for name, column in columns.items() if rows[column].count()
    }
    cells = (
        (
            spell(row["delta"]),
            f"{row['realizations']:,}",
            *(cell_with_error(row, *x) for x in shown.values()),
        )
        for row in rows.to_dicts()
    )
    return table_of((rows["axis"][0], "graphs", *shown), cells)
