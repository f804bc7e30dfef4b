import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import PALETTE, facets, layer, rows

DATA = """
    with drawn as (
        select
            title as panel, cell_widths as widths, cell_density, group_sizes,
            dense_rank() over (order by is_model(model), curve, delta) as place,
            list_sum(widths) as nodes, list_max(cell_density) as densest
        from _drawings
    ),
    cells as (
        select
            panel, place, widths, densest, unnest(cell_density) as density,
            generate_subscripts(cell_density, 1) - 1 as cell,
        from drawn
    ),
    placed as (
        select *, cell // len(widths) as down, cell % len(widths) as across
        from cells where density > 0
    )
    select
        'cell' as layer, panel, place,
        ifnull(list_sum(widths[:across]), 0)::bigint as x, x + widths[across + 1] as x2,
        ifnull(list_sum(widths[:down]), 0)::bigint as y, y + widths[down + 1] as y2,
        density, round(sqrt(density / densest), 2) as shade
    from placed
    union all by name
    select
        'group' as layer, panel, place,
        ifnull(list_sum(group_sizes[:found]), 0)::bigint as x, x + group_sizes[found + 1] as x2,
        x as y, x2 as y2
    from (select *, unnest(range(len(group_sizes))) as found from drawn)
    where group_sizes[found + 1] >= nodes / 200
    order by place, layer, y, x
"""


def matrix(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Where do the edges lie?

    The adjacency matrix, with the nodes ordered by group and then by degree. A darker cell has a
    larger share of its pairs joined. The orange squares are the groups.

    detectability network FILE
    """
    axis = alt.Axis(grid=False, tickCount=5)
    places = (
        alt.X("x:Q", title="Node", axis=axis, scale=alt.Scale(nice=False)),
        alt.Y("y:Q", title="Node", axis=axis, scale=alt.Scale(nice=False, reverse=True)),
        alt.X2("x2:Q"),
        alt.Y2("y2:Q"),
    )
    shade = alt.Color(
        "shade:Q", legend=None, scale=alt.Scale(domain=[0, 1], range=["#fff", "#003"])
    )
    joined = alt.Tooltip("density:Q", title="share of pairs joined", format=".2~g")
    return facets(
        rows(DATA, store),
        layer("cell").mark_rect(aria=False).encode(*places, shade, tooltip=[joined]),
        layer("group").mark_rect(filled=False, stroke=PALETTE[1], strokeWidth=1).encode(*places),
        height=370,
    )
