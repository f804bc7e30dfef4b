import altair as alt

from reports.marks import PALETTE, keyed
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows
from reports.selects import PANEL

# For each panel: the largest n, four values of delta, one graph each, and 250 of its nodes.
DATA = f"""
    with first_group as (
        select *, {PANEL} from nodes where label = '0' and ds_varies(model) and is_model(model)
            and not is_own_model(curve)
    ),
    graphs as (
        select distinct on (panel, delta) panel, curve, delta, measure, seed
        from first_group
        qualify n = max(n) over (partition by panel)
        order by panel, delta, measure, seed
    ),
    shown as (
        select *, ['weakest', 'weak', 'middle', 'strongest'][list_position(
            quantile_disc(delta, [0, 0.25, 0.5, 1]) over (partition by panel), delta
        )] as strength
        from graphs
    )
    select panel, place, delta, strength, ds, round(entry, 5) as entry
    from first_group join shown using (panel, curve, delta, measure, seed)
    where strength is not null
    qualify row_number() over (partition by panel, delta order by hash(node)) <= 250
    order by place, delta desc, node
"""
TABLE = [
    Column("delta", "delta", "~g", "Strength of the groups, δ"),
    Column("ds", "inside_less_outside", "~g", "Δs"),
    Column("entry", "eigenvector_entry"),
]


def eigenvector(rows: Rows) -> Plot:
    """What does the eigenvector look like, node by node?

    Each point is a node of one group, in a graph with weak or with strong groups. Once the groups
    can be detected, the more firmly a node is tied to its own, the larger its entry in the
    modularity eigenvector.

    detectability run study heterogeneous-fig1
    """
    colours = dict(zip(["weakest", "weak", "middle", "strongest"], PALETTE, strict=False))
    points = alt.Chart().mark_point(size=16, opacity=0.6, filled=True)
    key = keyed("strength", colours, labelExpr="datum.value + ' groups'")
    return Plot(
        alt.X(title="Edges inside less outside, Δs"),
        alt.Y(title="Entry in the eigenvector"),
        [points.encode(alt.X("ds:Q"), alt.Y("entry:Q"), *key, tooltip=tooltip(TABLE))],
        TABLE,
        columns=3,
    )
