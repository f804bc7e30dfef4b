"""What a chart's file gives, and how that is laid out as panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import altair as alt

from reports.rows import Rows

Chart = alt.FacetChart | alt.LayerChart

SCREEN_WIDTH, SCREEN_FONT = 840, 12  # pixels
# In units of the font's size: a panel at its narrowest and widest, and its axis with the gap
LEAST_PANEL, WIDEST_PANEL, MARGIN = 23, 50, 7
# The model's name stands on one line of a panel's title, and its settings on the next.
TWO_LINES = "split(replace(datum.value, ', ', '\\n'), '\\n')"


class Column(NamedTuple):
    """A field of the rows, as a tooltip and the downloaded table show it."""

    field: str
    name: str  # in the table
    format: str | None = ".4~g"  # None for text
    title: str = ""  # in a tooltip, if it is not the name

    @property
    def tooltip(self) -> alt.Tooltip:
        title = self.title or self.name.replace("_", " ")
        if self.format is None:
            return alt.Tooltip(f"{self.field}:N", title=title)
        return alt.Tooltip(f"{self.field}:Q", title=title, format=self.format)


@dataclass(frozen=True)
class Plot:
    """One panel's layers. `x` and `y` hold what they share: the titles, scales and axes."""

    x: alt.X
    y: alt.Y
    layers: Sequence[Any]
    table: Sequence[Column]
    table_layer: str = "measured"
    columns: int = 2  # of panels, at most
    aspect: float = 0.62  # a panel's height over its width
    lines: int = 0  # or its height in lines of text, whatever its width
    reach: float = 0  # of a zoom, in thresholds
    title: str | None = None  # above all the panels, or in place of a lone one's


def tooltip(table: Sequence[Column]) -> list[alt.Tooltip]:
    return [column.tooltip for column in table]


def grid(plot: Plot, rows: Rows, width: float, font: float) -> tuple[int, float]:
    """How many panels stand side by side in this width, and about how wide each can be."""
    panels = len({row["panel"] for row in rows})
    columns = max(min(plot.columns, panels, int(width / font / LEAST_PANEL)), 1)
    return columns, width / columns - MARGIN * font


def legend_entry(rows: Rows) -> float:
    """About how wide the widest is, in units of the font's size."""
    longest = max((len(row.get("method") or row.get("line", "")) for row in rows), default=0)
    return 3 + 0.47 * min(max(longest, 16), 42)


def laid_out(
    plot: Plot, rows: Rows, columns: int, panel: float, font: float, plain: bool = True
) -> Chart:
    """`panel` is the width of one. With `plain`, a lone panel is a chart by itself."""
    size: dict[str, Any] = {"width": panel, "height": 2 * font * plot.lines or plot.aspect * panel}
    encoding = alt.FacetedEncoding(x=plot.x, y=plot.y)
    data, room = alt.NamedData("rows"), columns * (panel + MARGIN * font)
    config = _style(font, max(int((room / font - MARGIN / 2) / legend_entry(rows)), 1))
    titles = {row["panel"] for row in rows}
    chart: Chart
    if plain and len(titles) <= 1:
        title = "".join(titles).split(", ", 1)
        chart = alt.LayerChart(data=data, layer=plot.layers, encoding=encoding, title=title, **size)
    else:
        header = alt.Header(labelExpr=TWO_LINES, labelLimit=room / columns)
        chart = alt.FacetChart(
            data,
            alt.LayerChart(layer=plot.layers, encoding=encoding, **size),
            alt.Facet(
                "panel:N", title=None, header=header, sort=alt.EncodingSortField("place", "min")
            ),
            columns=columns,
            spacing=2 * font,
            resolve={"scale": dict.fromkeys(("x", "y", "yOffset"), "independent")},
        )
    if plot.title is not None:
        chart.title = plot.title
    # Added last and by name, the rows escape Altair's checks and its limit of 5,000.
    chart.config, chart.datasets = config, {"rows": rows}
    return chart


def _style(font: float, legend_columns: int) -> dict[str, Any]:
    return {
        "axis": {
            "gridColor": "#eeeeee",
            "labelFontSize": font,
            "titleFontSize": font,
            "titleFontWeight": 400,
            "labelSeparation": font / 2,
            "tickSize": font / 3,
        },
        "legend": {
            "orient": "top",
            "title": None,
            "columns": legend_columns,
            "labelFontSize": font,
            "labelLimit": 20 * font,
            "offset": font / 2,
            "symbolSize": font**2 / 2,
            "columnPadding": font / 2,
            "rowPadding": 0,
            "clipHeight": 1.2 * font,
            "layout": {"expr": f"{{top: {{direction: 'vertical', margin: {font / 4}}}}}"},
        },
        "header": {"labelFontSize": font, "labelFontWeight": "bold", "labelPadding": font / 3},
        "title": {"fontSize": font},
        "point": {"size": font**2 / 4},
        "view": {"stroke": None},
    }
