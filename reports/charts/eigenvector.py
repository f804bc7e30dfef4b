import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import PALETTE, PANEL, facets, rows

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


def eigenvector(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """What does the eigenvector look like, node by node?

    Up to 250 nodes of one group, in one graph at each of four strengths of the communities. Once
    they are detectable, a node's entry follows its Δs.

    detectability run study heterogeneous-fig1
    """
    scale = alt.Scale(domain=["weakest", "weak", "middle", "strongest"], range=PALETTE)
    points = alt.Chart().mark_point(size=16, opacity=0.6, filled=True)
    return facets(
        rows(DATA, store),
        points.encode(
            alt.X("ds:Q", title="Δs"),
            alt.Y("entry:Q", title="Entry of v"),
            alt.Color("strength:N", title="Communities", scale=scale),
            alt.Shape("strength:N", title="Communities", scale=alt.Scale(domain=scale.domain)),
            tooltip=["delta:Q", "ds:Q", "entry:Q"],
        ),
        columns=3,
    )
