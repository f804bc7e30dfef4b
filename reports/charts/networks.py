import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import INK, NETWORK_NAME, PALETTE, facets, rows

DATA = f"""
    with scores as (
        select
            {NETWORK_NAME} || ', ' || null_model || ' nulls' as panel,
            dense_rank() over (order by network, id, null_model) as place,
            unnest(['modularity λ', 'λ₂', 'energy', 'clustering']) as quantity,
            unnest([modularity_lambda_z, lambda_2_z, energy_z, clustering_z]) as z,
            unnest([modularity_lambda_p, lambda_2_p, energy_p, clustering_p]) as p
        from networks
    )
    from scores where z is not null order by place
"""


def networks(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Does your network have structure beyond its degrees?

    How many standard deviations each network lies from the mean of its nulls. The grey band is ±2,
    and the axis is logarithmic away from it.

    detectability network FILE --labels X --nulls 100
    """
    title, ticks = "z against the nulls", [-1000, -100, -10, -2, 0, 2, 10, 100, 1000]
    x = alt.X(
        "z:Q", title=title, scale=alt.Scale(type="symlog", padding=12), axis=alt.Axis(values=ticks)
    )
    scores = alt.Chart().encode(x, alt.Y("quantity:N", title=None, sort=None))
    tooltip = [alt.Tooltip("z:Q", format=".1f"), alt.Tooltip("p:Q", format=".2g")]
    return facets(
        rows(DATA, store),
        alt.Chart().mark_rect(color="#e8e8e8").encode(alt.X(datum=-2), alt.X2(datum=2)),
        scores.mark_rule(color=INK).encode(alt.X2(datum=0)),
        scores.mark_circle(size=70, opacity=1, color=PALETTE[0]).encode(tooltip=tooltip),
        height=100,
    )
