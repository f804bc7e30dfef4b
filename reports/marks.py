"""The colours, lines and legends that the charts share, and the usual chart against delta."""

from typing import Any, NamedTuple

import altair as alt

from reports.plot import Column, Plot, tooltip
from reports.rows import Rows, of_layer

# Okabe and Ito's palette, which survives colour blindness. Shapes tell sizes apart in print too.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
SHAPES = [
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross"),
    *("triangle-left", "triangle-right"),
]
INK, INTERVAL = "#444444", "95% interval"


class Stroke(NamedTuple):
    dash: tuple[float, ...] = (1, 0)
    width: float = 1.3
    opacity: float = 1


LINES = {
    "cavity theory": Stroke(),
    "Böttcher et al.": Stroke((6, 4)),
    "Radicchi": Stroke((10, 3)),
    "smooth theory": Stroke((7, 2.5, 1.5, 2.5)),
    "change in −|λ2|": Stroke((2, 2), 2),
    "semicircle": Stroke((6, 4)),
    "straight fit": Stroke((2, 2)),
    "best possible, n = ∞": Stroke(width=4, opacity=0.4),
    "threshold": Stroke((1.5, 3), opacity=0.8),
    INTERVAL: Stroke(width=9, opacity=0.2),
}
NODES = Column("n", "nodes", ",")
GRAPHS = Column("realizations", "graphs", ",")
ERROR = Column("se", "standard_error", ".2~g")
LOW, HIGH = (Column(end, f"{end}_95", ".5~g", f"95% interval, {end}") for end in ("low", "high"))


def layer(name: str) -> alt.Chart:
    chart: alt.Chart = alt.Chart().transform_filter(alt.datum.layer == name)
    return chart


def strokes(rows: Rows, *others: str) -> list[Any]:
    """The channels that style each row's `line`. Their one legend also names the `others`."""
    found = {*others, *(row.get("line") for row in rows)}
    names = [name for name in LINES if name in found] or [INTERVAL]  # a legend of nothing fails
    legend = alt.Legend(title=None, symbolType="stroke", symbolStrokeColor=INK, symbolSize=400)
    styles = zip(*(LINES[name] for name in names), strict=True)
    return [
        channel("line:O", scale=alt.Scale(type="ordinal", domain=names, range=[*x]), legend=legend)
        for channel, x in zip((alt.StrokeDash, alt.StrokeWidth, alt.Opacity), styles, strict=True)
    ]


def upright(chart: alt.Chart, x: Any, channels: list[Any]) -> alt.Chart:
    """A line from a panel's top to its foot."""
    ends = {"y": alt.value(0), "y2": alt.value("height")}
    rule: alt.Chart = chart.mark_rule(color=INK).encode(x, *channels, **ends)
    return rule


def keyed(field: str, colours: dict[Any, str], **legend: Any) -> tuple[alt.Color, alt.Shape]:
    """A colour and a shape for each value, in one legend."""
    key, names = alt.Legend(title=None, symbolOpacity=1, **legend), [*colours]
    return (
        alt.Color(
            f"{field}:N", scale=alt.Scale(domain=names, range=[*colours.values()]), legend=key
        ),
        alt.Shape(f"{field}:N", scale=alt.Scale(domain=names, range=SHAPES), legend=key),
    )


def by_size(rows: Rows) -> tuple[alt.Color, alt.Shape]:
    """A user's model may have no n."""
    sizes = sorted({row.get("n") for row in of_layer(rows, "measured")}, key=lambda n: n or 0)
    colours = {n: PALETTE[at % len(PALETTE)] for at, n in enumerate(sizes)}
    label = "isValid(datum.value) ? format(datum.value, ',') + ' nodes' : 'measured'"
    return keyed("n", colours, labelExpr=label, columns=3)


def strength(rows: Rows) -> Column:
    """Only a built-in model's axis is known to be the strength of its groups."""
    axes = {row.get("axis") for row in of_layer(rows, "measured")}
    if len(axes) > 1:
        title = " or ".join(sorted(each or "δ" for each in axes)) + ", by model"
        return Column("delta", "delta", "~g", title)
    if not (own := next(iter(axes), None)):
        return Column("delta", "delta", "~g", "Strength of the groups, δ")
    return Column("delta", "mu" if own == "Mixing μ" else own, "~g", own)


def along(rows: Rows) -> alt.X:
    return alt.X(title=strength(rows).title, scale=alt.Scale(nice=False, zero=False, padding=8))


def dots(chart: alt.Chart, shape: alt.Shape, table: list[Column]) -> alt.Chart:
    marked: alt.Chart = chart.mark_point(opacity=1, filled=True).encode(
        shape, tooltip=tooltip(table)
    )
    return marked


def against_delta(rows: Rows, name: str, title: str, *details: Column, reach: float = 1.6) -> Plot:
    """Measured points with their 95% intervals, the theories, and the threshold."""
    x, y, (colour, shape) = alt.X("delta:Q"), alt.Y("value:Q"), by_size(rows)
    value, lines = Column("value", name, ".5~g", title), strokes(rows, INTERVAL)
    table = [NODES, Column("k", "mean_degree", "~g"), strength(rows), value, ERROR, LOW, HIGH]
    table += [GRAPHS, *details]
    measured, interval = layer("measured").encode(x, colour), (alt.Y("low:Q"), alt.Y2("high:Q"))
    # Each size has its own cavity theory. A lone one is left the colour that the legend shows.
    own = [colour] if len({row.get("n") for row in of_layer(rows, "measured")}) > 1 else []
    layers = [
        upright(layer("threshold"), x, lines),
        measured.mark_area(opacity=0.2).encode(*interval),
        measured.mark_rule().encode(*interval),
        layer("theory").mark_line(color=INK).encode(x, y, *lines),
        layer("cavity").mark_line(color=INK).encode(x, y, *own, *lines),
        dots(measured.encode(y), shape, table),
    ]
    up = alt.Y(title=title, scale=alt.Scale(zero=False, nice=False, padding=8))
    return Plot(along(rows), up, layers, table, reach=reach)
