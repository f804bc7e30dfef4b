"""What a run ends with, where it scored methods of finding groups."""

from collections.abc import Iterator

import polars as pl
from rich.table import Table

import queries
from compute.cli.printing import by_curve, cell, cell_with_error, say, table_of
from compute.execution.progress import MOST_CURVES
from ingest.spelling import spell
from store.words import listed

SCORE_COLUMNS = {
    "graphs": ("realizations", ","),
    "overlap": ("overlap", ".3f"),
    "best": ("theory", ".3f"),
    "AMI": ("ami", "z.3f"),
    "groups": ("groups_found", ",.0f"),
    "seconds": ("seconds", ".3f"),
}
STARTS = """
    select *, signal[:-9] as label from thresholds
    where signal like '%overlap' order by effective, label
"""


def show_scores(scores: pl.DataFrame, store: str) -> None:
    if scores.is_empty():
        return
    curves = scores["curve"].unique(maintain_order=True)[:MOST_CURVES].to_list()
    starts = queries.sql(STARTS, store, curves=curves)
    by_curve(scores, lambda rows: _starts(rows, starts.filter(curve=rows["curve"][0])), _scores)
    notes = [
        "The overlap and the adjusted mutual information (AMI) say how well the true groups were "
        "found: 1 is perfect, and a guess gets 0, or in a small graph a little more."
    ]
    if pieces := scores.filter(pl.col("ami") > pl.col("overlap") + 0.1)["label"].unique().to_list():
        notes.append(
            "The overlap pairs each true group with only one that was found. So it undervalues a "
            f"method that splits or merges groups: for {listed(sorted(pieces))}, read the AMI."
        )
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
        if axis == "delta" and scores["delta"].n_unique() > 1 and 0 not in scores["delta"]:
            yield "To learn where a method starts to work, include delta = 0."
        return
    places = [
        f"{row['effective']:.{1 if abs(row['effective']) > 1 else 2}f} for {row['label']} "
        f"(between {spell(row['effective_low'])} and {spell(row['effective_high'])})"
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
            cell(row[x], y) if x == "ami" else cell_with_error(row, x, y) for x, y in shown.values()
        )
        cells.append((place, name, *numbers))
        last = row["delta"]
    first = int(rows["model"][0] == "network")  # which has no axis
    headings = (rows["axis"][0], "method", *shown)[first:]
    return table_of(headings, (row[first:] for row in cells), "method")
