"""Sentences and tables for the terminal."""

import itertools
from collections.abc import Callable, Iterable
from textwrap import fill
from typing import Any

import polars as pl
from rich import box
from rich.table import Column, Table

from compute.execution.progress import MOST_CURVES, console
from queries.output.readings import WIDTH
from store.models import titles
from store.words import counted

Row = dict[str, Any]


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


def cell_with_error(row: Row, column: str, style: str) -> str:
    error = row.get(f"{column}_se")
    return cell(row[column], style) + ("" if error is None else f" ± {error:{style}}")


def say(*sentences: str) -> None:
    print(fill(" ".join(sentences), WIDTH), end="\n\n")


def by_curve(
    result: pl.DataFrame,
    answer: Callable[[pl.DataFrame], Iterable[str]],
    table: Callable[[pl.DataFrame], Table],
) -> None:
    """For each curve the answer, and then its table."""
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
