import altair as alt

from reports.marks import PALETTE, strokes, upright
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows

DATA = """
    select
        curve as panel, dense_rank() over (order by network, id) as place,
        found, size, greatest(margin, 0.25) as shown, margin, spare_share, confidence
    from groups
    where margin is not null and found < 100
    order by place, found
"""
TABLE = [
    *(Column("found", "group", None), Column("size", "nodes", ",")),
    *(Column(name, name, ".2f") for name in ("margin", "confidence")),
    Column("spare_share", "edges_to_spare", ".0%"),
]
TICKS = [0.25, 0.5, 1, 2, 4, 8, 16, 32]


def groups(rows: Rows) -> Plot:
    """How safe are the groups?

    Each point is a group, up to the 100 largest. Its margin says how well it stands apart from the
    group most like it. Further right is safer, and at a margin of 1 the two begin to blur.

    detectability network FILE
    """
    largest = max((row["shown"] for row in rows), default=1)
    scale = alt.Scale(type="log", domain=[0.23, max(1.2 * largest, 4)], nice=False)
    threshold = (
        alt.Chart().transform_aggregate(count="count()").transform_calculate(line="'threshold'")
    )
    dots = alt.Chart().mark_circle(color=PALETTE[0], size=60, opacity=0.6)
    layers = [
        upright(threshold, alt.X(datum=1), strokes([], "threshold")),
        dots.encode(alt.X("shown:Q"), alt.Y("size:Q"), tooltip=tooltip(TABLE)),
    ]
    axis = alt.Axis(values=TICKS, format="~g")
    across = alt.X(title="Margin, in thresholds", scale=scale, axis=axis)
    up = alt.Y(title="Nodes in the group", scale=alt.Scale(padding=8), axis=alt.Axis(tickMinStep=1))
    return Plot(across, up, layers, TABLE, columns=3, lines=6)
