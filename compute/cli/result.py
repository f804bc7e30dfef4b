"""The tables that a run ends with."""

import itertools
import math
from collections.abc import Callable, Iterable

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
SCORE_COLUMNS = {
    "graphs": ("realizations", ","),
    "overlap": ("overlap", ".3f"),
    "se": ("overlap_se", ".3f"),
    "best": ("theory", ".3f"),
    "AMI": ("ami", "z.3f"),
    "groups": ("groups_found", ",.0f"),
    "seconds": ("seconds", ".3f"),
}


def table_of(headings: Iterable[str], rows: Iterable[Iterable[str]], *words: str) -> Table:
    """Numbers stand to the right, and the columns headed `words` to the left."""
    columns = (
        Column(each, justify="left" if each in words else "right", overflow="fold")
        for each in headings
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    return table


def cell(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)


def _by_curve(result: pl.DataFrame, table: Callable[[pl.DataFrame], Table]) -> None:
    out, curves = console(width=120), result.group_by("curve", maintain_order=True)
    for (curve,), rows in itertools.islice(curves, MOST_CURVES):
        out.print(f"\n{curve}")
        out.print(table(rows))
    if (more := result["curve"].n_unique() - MOST_CURVES) > 0:
        out.print(f"\n…and {more:,} more curves.")


def show_result(result: pl.DataFrame) -> None:
    _by_curve(result, _spectral)
    if result["baseline"].has_nulls():
        axis = result.filter(pl.col("baseline").is_null())["axis"][0]
        print(
            f"\nFor ΔE and thresholds, add --baseline X: the {axis} at which there are no groups."
        )


def _spectral(rows: pl.DataFrame) -> Table:
    """To two digits of the least error."""
    has_energy = rows["delta_energy"].is_not_null().all()
    columns = ENERGY_COLUMNS if has_energy else EXTREME_COLUMNS
    least = min(filter(None, rows[columns["se"]]), default=0.001)
    places = min(max(1 - math.floor(math.log10(least)), 0), 6 if has_energy else 4)
    shown = {name: column for name, column in columns.items() if rows[column].count()}
    cells = (
        (spell(delta), f"{graphs:,}", *(cell(value, f".{places}f") for value in values))
        for delta, graphs, *values in rows.select("delta", "realizations", *shown.values()).rows()
    )
    return table_of((rows["axis"][0], "graphs", *shown), cells)


def show_scores(scores: pl.DataFrame) -> None:
    if scores.is_empty():
        return
    _by_curve(scores, _scores)
    notes = ["The overlap and the adjusted mutual information (AMI): 1 is perfect, and 0 a guess."]
    if scores["theory"].count():
        notes.append("best: the overlap that no method can beat in an infinite graph.")
    if scores["true_parameters"].any():
        notes.append("*: it was given the model's true parameters.")
    print("", *notes, sep="\n")


def _scores(rows: pl.DataFrame) -> Table:
    shown = {name: each for name, each in SCORE_COLUMNS.items() if rows[each[0]].count()}
    cells, last = [], None
    for row in rows.sort("delta", "label").to_dicts():
        place = spell(row["delta"]) if row["delta"] != last else ""
        name = row["label"] + ("*" if row["true_parameters"] else "")
        cells.append((place, name, *(cell(row[key], style) for key, style in shown.values())))
        last = row["delta"]
    first = int(rows["model"][0] == "network")  # which has no axis
    headings = (rows["axis"][0], "method", *shown)[first:]
    return table_of(headings, (row[first:] for row in cells), "method")
