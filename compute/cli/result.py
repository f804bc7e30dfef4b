"""What a run ends with: for each curve the answer, and then its table."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from textwrap import fill
from typing import Any

import polars as pl
from rich import box
from rich.table import Column, Table

import queries
from compute.execution.progress import MOST_CURVES, console
from ingest.spelling import spell
from queries.output.readings import WIDTH
from store.models import titles
from store.words import counted, listed

Row = dict[str, Any]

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
SCORE_COLUMNS = {
    "graphs": ("realizations", ","),
    "overlap": ("overlap", ".3f"),
    "best": ("theory", ".3f"),
    "AMI": ("ami", "z.3f"),
    "groups": ("groups_found", ",.0f"),
    "seconds": ("seconds", ".3f"),
}
STARTS = """
    select curve, signal[:-9] as label, effective, theoretical, verdict from thresholds
    where signal like '%overlap' order by effective, label
"""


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


def _cell_with_error(row: Row, column: str, style: str) -> str:
    error = row.get(f"{column}_se")
    return cell(row[column], style) + ("" if error is None else f" ± {error:{style}}")


def say(*sentences: str) -> None:
    print(fill(" ".join(sentences), WIDTH), end="\n\n")


def _by_curve(
    result: pl.DataFrame,
    answer: Callable[[pl.DataFrame], Iterable[str]],
    table: Callable[[pl.DataFrame], Table],
) -> None:
    names, curves = titles(result["curve"].unique()), result.group_by("curve", maintain_order=True)
    print()
    for (curve,), rows in itertools.islice(curves, MOST_CURVES):
        print(names[curve], end="\n\n")
        if sentences := [*answer(rows)]:
            say(*sentences)
        console(width=120).print(table(rows))
        print()
    if (more := len(names) - MOST_CURVES) > 0:
        say(f"…and {counted(more, 'more curve')}.")


def show_result(result: pl.DataFrame) -> None:
    if result.is_empty():
        return
    _by_curve(result, _spectral_answer, _spectral)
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
        below = [row for row in points[:-1] if 0 < abs(row["delta"]) < threshold]
        if below and _has_energy(rows):
            yield f"Below it, the change is {at(below[-1], 'delta_energy')}."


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
            *(_cell_with_error(row, *x) for x in shown.values()),
        )
        for row in rows.to_dicts()
    )
    return table_of((rows["axis"][0], "graphs", *shown), cells)


def show_scores(scores: pl.DataFrame, store: str) -> None:
    if scores.is_empty():
        return
    curves = scores["curve"].unique(maintain_order=True)[:MOST_CURVES].to_list()
    starts = queries.sql(STARTS, store, curves=curves)
    _by_curve(scores, lambda rows: _starts(rows, starts.filter(curve=rows["curve"][0])), _scores)
    notes = [
        "The overlap and the adjusted mutual information (AMI) say how well the true groups were "
        "found: 1 is perfect, and 0 a guess."
    ]
    if scores["theory"].count():
        notes.append("The best is the overlap that no method can beat in an infinite graph.")
    if scores["true_parameters"].any():
        notes.append("A * marks a method that was given the model's true parameters.")
    say(*notes)


def _starts(scores: pl.DataFrame, starts: pl.DataFrame) -> Iterator[str]:
    """Where each method begins to find the groups, or failing that, the best score."""
    axis, found = scores["axis"][0], starts.filter(verdict="threshold").to_dicts()
    if not found:
        best = scores.sort("overlap", "label", descending=[True, False]).row(0, named=True)
        where = f" at {axis} = {spell(best['delta'])}" if scores["delta"].n_unique() > 1 else ""
        yield f"The highest overlap is {best['overlap']:.2f}, by {best['label']}{where}."
        return
    places = [
        f"{row['effective']:.{1 if abs(row['effective']) > 1 else 2}f} for {row['label']}"
        for row in found
    ]
    yield f"The groups begin to be found at about {axis} = {listed(places)}."
    if others := starts.filter(pl.col("verdict") != "threshold")["label"].to_list():
        yield f"These graphs show no such point for {listed(others, 'or')}."
    if threshold := found[0]["theoretical"]:
        yield f"The detectability threshold is {threshold:.2f}, in an infinite graph."


def _scores(rows: pl.DataFrame) -> Table:
    shown = {name: each for name, each in SCORE_COLUMNS.items() if rows[each[0]].count()}
    cells, last = [], None
    for row in rows.sort("delta", "label").to_dicts():
        place = spell(row["delta"]) if row["delta"] != last else ""
        name = row["label"] + ("*" if row["true_parameters"] else "")
        numbers = (
            cell(row[x], y) if x == "ami" else _cell_with_error(row, x, y)
            for x, y in shown.values()
        )
        cells.append((place, name, *numbers))
        last = row["delta"]
    first = int(rows["model"][0] == "network")  # which has no axis
    headings = (rows["axis"][0], "method", *shown)[first:]
    return table_of(headings, (row[first:] for row in cells), "method")
