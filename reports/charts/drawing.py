import altair as alt

from reports.marks import PALETTE, layer
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows, of_layer
from reports.selects import AT_DELTA

DATA = f"""
    with drawn as (
        select
            *,
            curve as panel,
            concat_ws(', ', if(is_model(model), {AT_DELTA}, null), case
                when by_group and len(x) < len(group_sizes)
                    then printf('%,d largest groups of %,d', len(x), len(group_sizes))
                when by_group then 'by group'
                when len(sources) < edges then printf('%,d of %,d edges', len(sources), edges)
            end) as detail,
            dense_rank() over (order by is_model(model), curve, delta) as place
        from _drawings
    ),
    dots as (
        select
            panel, detail, place, by_group, len(x) as dots, list_max(size) as largest,
            unnest(x) as x, unnest(y) as y, unnest(name) as name, unnest(found) as found,
            unnest(size) as nodes
        from drawn
    )
    select
        'line' as layer, panel, detail, place,
        round(x[one], 3) as x, round(y[one], 3) as y,
        round(x[two], 3) as x2, round(y[two], 3) as y2,
        round(least(0.6, 8 / sqrt(len(sources))), 2) as opacity
    from drawn, (select unnest(sources) + 1 as one, unnest(targets) + 1 as two)
    union all by name
    select
        'dot' as layer, panel, detail, place,
        round(x, 3) as x, round(y, 3) as y, name, found, nodes,
        round(greatest(if(by_group, 3, 1) * least(150, 2500 / dots ^ 0.7) * nodes / largest, 12))
            as area
    from dots
    order by place, layer desc
"""
# The first groups, which are the largest, get the colours that are easiest to tell apart.
COLOURS = [
    *(PALETTE[at] for at in (0, 4, 2, 1, 3, 5)),
    *("#882255", "#999933", "#332288", "#44AA99", "#AA4499", "#8C510A", "#EE99AA", "#666666"),
]
TABLE = [
    Column("name", "name", None),
    Column("found", "group", None),
    Column("nodes", "nodes", ","),
]


def drawing(rows: Rows) -> Plot:
    """What does the network look like?

    Each colour is a group: one that was found, in a real network, or a true one in a model. The
    layout pulls joined nodes together, and knows nothing of the groups. A dot is a node, or a whole
    group where the title says so.

    detectability network FILE
    """
    unit = alt.Scale(domain=[-0.04, 1.04], nice=False)
    x, y = alt.X("x:Q"), alt.Y("y:Q")
    found = sorted({row["found"] for row in of_layer(rows, "dot")})
    key = alt.Legend(title=None, values=found, labelExpr="'group ' + datum.value", columns=4)
    colour = alt.Color(
        "colour:N",
        legend=key if len(found) <= len(COLOURS) else None,  # beyond that, the colours repeat
        scale=alt.Scale(domain=[*range(len(COLOURS))], range=COLOURS),
    )
    lines = layer("line").mark_rule(color="#777777", strokeWidth=0.6, aria=False)
    dots = layer("dot").transform_calculate(colour=f"datum.found % {len(COLOURS)}")
    layers = [
        lines.encode(x, y, alt.X2("x2:Q"), alt.Y2("y2:Q"), alt.Opacity("opacity:Q", scale=None)),
        dots.mark_circle(opacity=1, stroke="white", strokeWidth=0.4).encode(
            x, y, colour, alt.Size("area:Q", scale=None), tooltip=tooltip(TABLE)
        ),
    ]
    columns = 3 if len({row["panel"] for row in rows}) == 3 else 2
    across, up = alt.X(axis=None, scale=unit), alt.Y(axis=None, scale=unit)
    return Plot(across, up, layers, TABLE, "dot", columns, aspect=1)
