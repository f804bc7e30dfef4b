import altair as alt

from reports.marks import ERROR, HIGH, INK, LOW, NODES, PALETTE, dots, keyed, layer, strokes
from reports.plot import Column, Plot
from reports.rows import Rows

# For each model and k, three of the points that have the most sizes.
DATA = """
    with fullest as (
        from extrapolation qualify len(sizes) = max(len(sizes)) over (partition by family)
    ),
    shown as materialized (
        select
            *,
            family as panel, format('δ = {:g}', delta) as detail,
            dense_rank() over (order by model, k, family, delta) as place
        from fullest
        qualify delta in quantile_disc(delta, [0.33, 0.66, 1]) over (partition by family)
    ),
    sizes as (
        select panel, detail, place, 1000 / n as inverse, e.*
        from delta_energy as e join shown on curve_family(curve) = family and e.delta = shown.delta
    )
    select
        'measured' as layer, 'measured' as kind, panel, detail, place, n,
        inverse, delta_energy as value,
        delta_energy_se as se, delta_energy_low as low, delta_energy_high as high
    from sizes
    union all by name
    select
        'measured' as layer, 'end of the fit' as kind, panel, detail, place, 0 as inverse,
        delta_energy as value, delta_energy_se as se,
        value - 1.96 * se as low, value + 1.96 * se as high
    from shown
    union all by name
    select
        'line' as layer, 'straight fit' as line, panel, detail, place,
        unnest([0, 1000 / sizes[1]]) as inverse,
        delta_energy + coefficient * unnest([0, 1 / sizes[1]]) as value
    from shown
    union all by name
    select
        'line' as layer, 'cavity theory' as line, panel, detail, place, inverse,
        theory_cavity as value
    from (
        from sizes
        union all by name select panel, detail, place, 0 as inverse, theory_cavity from shown
    )
    where value is not null
    order by place, layer, inverse
"""


def extrapolation(rows: Rows) -> Plot:
    """What is ΔE in an infinite graph?

    The graphs grow toward the left, and an infinite one stands at 0. Each panel is one strength of
    the groups, and the bars are 95% intervals. The cavity theory is not fitted.

    detectability run ppm --n 250,500,1000 --k 20 --delta 0:16:4
    """
    colour, shape = keyed("kind", {"measured": PALETTE[0], "end of the fit": PALETTE[1]})
    value = Column("value", "delta_energy", ".5~g", "Change in energy, ΔE")
    table = [Column("kind", "kind", None), NODES, value, ERROR, LOW, HIGH]
    x, y = alt.X("inverse:Q"), alt.Y("value:Q")
    measured = layer("measured").encode(x, colour)
    layers = [
        layer("line").mark_line(color=INK).encode(x, y, *strokes(rows)),
        measured.mark_rule().encode(alt.Y("low:Q"), alt.Y2("high:Q")),
        dots(measured.encode(y), shape, table),
    ]
    return Plot(
        alt.X(title="1000 / nodes", scale=alt.Scale(padding=10, nice=False)),
        alt.Y(title=value.title, scale=alt.Scale(zero=False)),
        layers,
        table,
        columns=3,
    )
