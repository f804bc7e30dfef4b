import altair as alt

from reports.marks import (
    ERROR,
    GRAPHS,
    HIGH,
    INTERVAL,
    LOW,
    PALETTE,
    along,
    dots,
    keyed,
    layer,
    strength,
    strokes,
)
from reports.plot import Column, Plot
from reports.rows import Rows

# For each model and k, the largest n.
DATA = """
    with largest as materialized (
        select
            *, dense_rank() over (order by for_ppm(model, 0) nulls last, model, k, curve) as place
        from delta_energy
        where estimator != 'plain' and delta_energy_plain_se is not null
        qualify n = max(n) over (partition by curve_family(curve))
    )
    select
        'measured' as layer, curve as panel, place, delta, realizations, 'plain means' as estimate,
        delta_energy_plain as value, delta_energy_plain_se as se,
        value - t95(realizations - 1) * se as low, 2 * value - low as high
    from largest
    union all
    select
        'measured', curve, place, delta, realizations, 'with controls',
        delta_energy, delta_energy_se, delta_energy_low, delta_energy_high
    from largest
    order by place, estimate, delta
"""


def controls(rows: Rows) -> Plot:
    """How much noise was taken out?

    Both curves are ΔE, from the same graphs. A plain mean carries each graph's luck, such as having
    a few more edges than usual. Controls measure that luck and subtract it.

    detectability run study energy-fig3
    """
    colour, shape = keyed("estimate", {"plain means": PALETTE[1], "with controls": PALETTE[0]})
    value = Column("value", "delta_energy", ".5~g", "Change in energy, ΔE")
    table = [Column("estimate", "estimate", None), strength(rows), value, ERROR, LOW, HIGH, GRAPHS]
    measured = layer("measured").encode(alt.X("delta:Q"), colour)
    layers = [
        measured.mark_area(opacity=0.2).encode(alt.Y("low:Q"), alt.Y2("high:Q")),
        layer("none").mark_line().encode(*strokes(rows, INTERVAL)),  # for the legend
        dots(measured.encode(alt.Y("value:Q")), shape, table),
    ]
    return Plot(along(rows), alt.Y(title=value.title, scale=alt.Scale(zero=False)), layers, table)
