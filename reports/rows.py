"""A chart's rows: from its query to the panels and the region that are shown.

A query gives each row a `panel`, which is the text of a curve, and a `place` to order the panels.
It may add a `detail` for the panel's title, and a `layer` where its rows are of several kinds.
"""

import math
import re
from collections import defaultdict
from itertools import chain, dropwhile, takewhile
from typing import Any

import queries
from queries import InputError, Source

Row = dict[str, Any]
Rows = list[Row]

LISTED = 60  # titles, in a message


def read(text: str, store: Source, panels: str = "") -> Rows:
    """Those of the panels whose titles contain `panels`, with each `panel` put into words."""
    found = queries.sql(text, store).to_dicts()
    names, spellings = queries.titles({row["panel"] for row in found}), {}
    for row in found:
        curve, detail = row["panel"], row.pop("detail", None)
        row["panel"] = title = f"{names[curve]}, {detail}" if detail else names[curve]
        spellings[title] = f"{curve} {detail or ''}"
    sought = _words(panels).rstrip() + " "
    kept = {x for x, spelt in spellings.items() if sought in _words(x) or sought in _words(spelt)}
    if found and not kept:
        titles = "; ".join([*spellings][:LISTED])
        raise InputError(f"No panel's title contains {panels!r}. They include: {titles}.")
    return [_small(row) for row in found if row["panel"] in kept]


def _small(row: Row) -> Row:
    """Seven digits and no NULLs keep the page small."""
    return {
        key: float(f"{x:.7g}") if isinstance(x, float) else x
        for key, x in row.items()
        if x is not None
    }


def _words(title: str) -> str:
    """With a space around each word, number and sign, so that k = 5 is no part of k = 50."""
    spelt = title.casefold().replace("γ", "gamma").replace("δ", "delta")
    return " ".join(["", *re.findall(r"-?\d[\d.]*(?:e[-+]?\d+)?\b|\w+|[^\s,]", spelt), ""])


def of_layer(rows: Rows, layer: str) -> Rows:
    return [row for row in rows if row.get("layer", layer) == layer]


def outside_zoom(rows: Rows, reach: float) -> list[int]:
    """The places of the rows that a zoom hides, since each axis fits the rows that are left."""
    shown = {id(row) for panel in _by(rows, "panel") for row in _zoomed(panel, reach)}
    return [at for at, row in enumerate(rows) if id(row) not in shown]


def _by(rows: Rows, *fields: str) -> list[Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(map(row.get, fields))].append(row)
    return [*groups.values()]


def _zoomed(panel: Rows, reach: float) -> Rows:
    """Out to `reach` thresholds, or to the first point past the threshold.

    A theory's line ends where it leaves the points far behind, or it would flatten them.
    """
    points = of_layer(panel, "measured")
    if not (threshold := max(row.get("threshold", 0) for row in points)):
        return panel
    past = min((abs(row["delta"]) for row in points if abs(row["delta"]) > threshold), default=0)
    points = [row for row in points if abs(row["delta"]) <= max(reach * threshold, past)]
    edge = max(threshold, *(abs(row["delta"]) for row in points))
    values = [row[end] for row in points for end in ("low", "value", "high") if end in row]
    middle, span = (max(values) + min(values)) / 2, max(values) - min(values) or math.inf

    def is_near(row: Row) -> bool:
        return abs(row["delta"]) <= edge and abs(row.get("value", middle) - middle) <= span

    lines = _by([row for row in panel if row["layer"] != "measured"], "line", "n")
    parts = (takewhile(is_near, dropwhile(lambda row: not is_near(row), each)) for each in lines)
    return [*points, *chain(*parts)]
