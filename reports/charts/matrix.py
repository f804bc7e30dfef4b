import altair as alt

from reports.marks import PALETTE, layer
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows
from reports.selects import AT_DELTA

DATA = f"""
    with drawn as (
        select
            curve as panel, if(is_model(model), {AT_DELTA}, null) as detail,
            cell_widths as widths, cell_density, group_sizes,
            dense_rank() over (order by is_model(model), curve, delta) as place,
            list_sum(widths) as nodes, list_max(cell_density) as densest
        from _drawings
    ),
    cells as (
        select
            panel, detail, place, widths, densest, unnest(cell_density) as density,
            generate_subscripts(cell_density, 1) - 1 as cell,
        from drawn
    ),
    placed as (
        select *, cell // len(widths) as down, cell % len(widths) as across
        from cells where density > 0
    )
    select
        'cell' as layer, panel, detail, place,
        ifnull(list_sum(widths[:across]), 0)::bigint as x, x + widths[across + 1] as x2,
        ifnull(list_sum(widths[:down]), 0)::bigint as y, y + widths[down + 1] as y2,
        density, round(sqrt(density / densest), 2) as shade
    from placed
    union all by name
    select
        'group' as layer, panel, detail, place,
        ifnull(list_sum(group_sizes[:found]), 0)::bigint as x, x + group_sizes[found + 1] as x2,
        x as y, x2 as y2
    from (select *, unnest(range(len(group_sizes))) as found from drawn)
    where group_sizes[found + 1] >= nodes / 200
    order by place, layer, y, x
"""
ENDS = {"y": "from_row", "y2": "to_row", "x": "from_column", "x2": "to_column"}
TABLE = [
    *(Column(field, name, ",") for field, name in ENDS.items()),
    Column("density", "share_of_pairs_joined", ".2~g"),
]


def matrix(rows: Rows) -> Plot:
    """Where do the edges lie?

    This is the adjacency matrix, which has a row and a column for each node, in order of group and
    then of degree. Each orange square is a group, and an edge is dark. From 100 nodes, several
    share a cell, whose shade shows how many edges it holds.

    detectability network FILE
    """
    axis = alt.Axis(grid=False, tickCount=5)
    places = alt.X("x:Q"), alt.Y("y:Q"), alt.X2("x2:Q"), alt.Y2("y2:Q")
    shade = alt.Color(
        "shade:Q", legend=None, scale=alt.Scale(domain=[0, 1], range=["#fff", "#003"])
    )
    layers = [
        layer("cell").mark_rect(aria=False).encode(*places, shade, tooltip=tooltip(TABLE[-1:])),
        layer("group").mark_rect(filled=False, stroke=PALETTE[1], strokeWidth=1).encode(*places),
    ]
    return Plot(
        alt.X(title="Node", axis=axis, scale=alt.Scale(nice=False)),
        alt.Y(title="Node", axis=axis, scale=alt.Scale(nice=False, reverse=True)),
        layers,
        TABLE,
        "cell",
        aspect=1,
    )
