"""Keep the page small enough to open and to send, and say what that leaves out."""

import json
from collections.abc import Callable
from typing import Any

from reports.rows import Rows

CHART_BYTES = 7_000_000  # of all the charts' data. Vega's scripts and the text add under 2 MB
MOST_PANELS = 60
MOST_LISTED = 200  # rows of a table, or readings


def fit(charts: dict[str, Rows]) -> dict[str, tuple[Rows, str]]:
    """Each chart's rows that stay, and a sentence on the others. The largest give way first."""
    kept = {name: _keep(rows, "panel", _first(MOST_PANELS)) for name, rows in charts.items()}
    sizes = {name: _bytes(rows) for name, rows in kept.items()}
    while sum(sizes.values()) > CHART_BYTES:
        name = max(sizes, key=sizes.__getitem__)
        kept[name] = _halved(kept[name])
        sizes[name] = _bytes(kept[name])
    return {name: (kept[name], _left_out(rows, kept[name])) for name, rows in charts.items()}


def _bytes(rows: Rows) -> int:
    """With every character that is not ASCII escaped, which is no less than the page takes."""
    text = json.dumps(rows, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&'"))


def _distinct(rows: Rows, field: str) -> list[Any]:
    """Theory curves and thresholds go with their panel, whatever else is thinned."""
    thinned = rows if field == "panel" else (row for row in rows if "n" in row)
    return [*dict.fromkeys(row[field] for row in thinned if field in row)]


def _first(count: int) -> Callable[[list[Any]], list[Any]]:
    return lambda values: values[:count]


def _keep(rows: Rows, field: str, choose: Callable[[list[Any]], list[Any]]) -> Rows:
    values = _distinct(rows, field)
    dropped = set(values) - set(choose(values))
    return [row for row in rows if row.get(field) not in dropped]


def _halved(rows: Rows) -> Rows:
    if (panels := len(_distinct(rows, "panel"))) > 1:
        return _keep(rows, "panel", _first(panels // 2))
    for field in ("n", "delta"):
        if len(_distinct(rows, field)) > 2:
            return _keep(rows, field, lambda values: sorted(values)[::2])
    return rows[: len(rows) // 2]


def _left_out(rows: Rows, kept: Rows) -> str:
    if len(kept) == len(rows):
        return ""
    shown = {row["panel"] for row in kept}
    whole = [row for row in rows if row["panel"] in shown]
    parts = [
        f"{before - after:,} of {before:,} {noun}"
        for field, noun, among in (
            ("panel", "panels", rows),
            ("n", "values of n", whole),
            ("delta", "points along the axis", whole),
        )
        if (after := len(_distinct(kept, field))) < (before := len(_distinct(among, field)))
    ]
    return f"Left out, to keep this page small: {' and '.join(parts) or 'some rows'}."
