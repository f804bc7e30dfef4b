import altair as alt

from reports.marks import INK, PALETTE
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows

DATA = """
    with scores as (
        select
            curve as panel, null_model || ' nulls' as detail,
            dense_rank() over (order by network, id, null_model) as place,
            unnest(['modularity eigenvalue', 'second eigenvalue', 'energy', 'clustering'])
                as quantity,
            unnest([modularity_lambda_z, lambda_2_z, energy_z, clustering_z]) as z,
            unnest([modularity_lambda_p, lambda_2_p, energy_p, clustering_p]) as p
        from networks
    )
    from scores where z is not null order by place
"""
TABLE = [Column("quantity", "quantity", None), Column("z", "z", ".1f"), Column("p", "p", ".2g")]
TICKS = [-1000, -100, -10, -2, 0, 2, 10, 100, 1000]


def networks(rows: Rows) -> Plot:
    """Is there structure beyond the degrees?

    Each point is how many standard deviations the network lies from the mean of its nulls. The
    axis is logarithmic away from zero.

    detectability network FILE --labels X --nulls 100
    """
    usual = alt.Chart().transform_calculate(band="'usual for a null, ±2'").mark_rect()
    grey = alt.Color("band:N", title=None, scale=alt.Scale(range=["#e0e0e0"]))
    scores = alt.Chart().encode(alt.X("z:Q"), alt.Y("quantity:N"))
    layers = [
        usual.encode(alt.X(datum=-2), alt.X2(datum=2), grey),
        scores.mark_rule(color=INK).encode(alt.X2(datum=0)),
        scores.mark_circle(size=70, opacity=1, color=PALETTE[0]).encode(tooltip=tooltip(TABLE)),
    ]
    scale, axis = alt.Scale(type="symlog", padding=12), alt.Axis(values=TICKS)
    across = alt.X(title="Distance from the nulls, z", scale=scale, axis=axis)
    return Plot(across, alt.Y(title=None, sort=None), layers, TABLE, lines=4)
