"""The table that a run ends with."""

import itertools
import math

import polars as pl
from rich import box
from rich.table import Column, Table

from compute.execution.progress import MOST_CURVES, console
from ingest.spelling import spell

# The closing table's headings, and the columns of the run's result under them.
EXTREME_COLUMNS = {
    "|λ2|": "lambda_2_abs",
    "se": "lambda_2_abs_se",
    "modularity λ": "modularity_lambda",
    "its se": "modularity_lambda_se",
}
ENERGY_COLUMNS = {
    "ΔE": "delta_energy",
    "se": "delta_energy_se",
    "plain ΔE": "delta_energy_plain",
    "plain se": "delta_energy_plain_se",
    "theory": "theory_cavity",
}


def show_result(result: pl.DataFrame) -> None:
    """Print a table a curve, to two digits of its least error."""
    out, curves = console(), result["curve"].n_unique()
    for (curve,), rows in itertools.islice(
        result.group_by("curve", maintain_order=True), MOST_CURVES
    ):
        has_energy = rows["delta_energy"].is_not_null().all()
        columns = ENERGY_COLUMNS if has_energy else EXTREME_COLUMNS
        least = min(filter(None, rows[columns["se"]]), default=0.001)
        places = min(max(1 - math.floor(math.log10(least)), 0), 6 if has_energy else 4)
        shown = {name: column for name, column in columns.items() if rows[column].count()}
        headings = (
            Column(heading, justify="right") for heading in (rows["axis"][0], "graphs", *shown)
        )
        table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False)
        for delta, graphs, *values in rows.select("delta", "realizations", *shown.values()).rows():
            cells = ("" if value is None else f"{value:.{places}f}" for value in values)
            table.add_row(spell(delta), f"{graphs:,}", *cells)
        out.print(f"\n{curve}")
        out.print(table)
    if curves > MOST_CURVES:
        out.print(f"\n…and {curves - MOST_CURVES:,} more curves.")
    if result["baseline"].has_nulls():
        axis = result.filter(pl.col("baseline").is_null())["axis"][0]
        out.print(
            f"\nFor ΔE and thresholds, add --baseline X: the {axis} at which there are no groups."
        )
