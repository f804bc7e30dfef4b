import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import INK, PALETTE, facets, layer, rows, theories_in, theory_dashes

# For each model and k, three of the points that have the most sizes.
DATA = """
    with fullest as (
        from extrapolation qualify len(sizes) = max(len(sizes)) over (partition by family)
    ),
    shown as materialized (
        select
            *,
            format('{}, δ={:g}', family, delta) as panel,
            dense_rank() over (order by model, k, family, delta) as place
        from fullest
        qualify delta in quantile_disc(delta, [0.33, 0.66, 1]) over (partition by family)
    ),
    sizes as (
        select panel, place, 1000 / n as inverse, e.*
        from delta_energy as e join shown on curve_family(curve) = family and e.delta = shown.delta
    )
    select
        'measured' as layer, panel, place, n, inverse, delta_energy as value,
        delta_energy_se as se, delta_energy_low as low, delta_energy_high as high
    from sizes
    union all by name
    select
        'limit' as layer, panel, place, 0 as inverse, delta_energy as value,
        delta_energy_se as se, value - 1.96 * se as low, value + 1.96 * se as high
    from shown
    union all by name
    select
        'line' as layer, 'fit' as theory, panel, place, unnest([0, 1000 / sizes[1]]) as inverse,
        delta_energy + coefficient * unnest([0, 1 / sizes[1]]) as value
    from shown
    union all by name
    select 'line' as layer, 'cavity' as theory, panel, place, inverse, theory_cavity as value
    from (from sizes union all by name select panel, place, 0 as inverse, theory_cavity from shown)
    where value is not null
    order by place, layer, inverse
"""


def extrapolation(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """What is ΔE in an infinite graph?

    ΔE against 1/n, with 95% intervals, at up to three points of each curve that has several sizes.
    The open point at 0 is where a straight fit through them ends. The cavity theory is not fitted.

    detectability run ppm --n 250,500,1000 --k 20 --delta 0:16:4
    """
    data = rows(DATA, store)
    x = alt.X("inverse:Q", title="1000/n", scale=alt.Scale(padding=10, nice=False))
    y = alt.Y("value:Q", title="ΔE", scale=alt.Scale(zero=False))
    tooltip = [
        alt.Tooltip("value:Q", title="ΔE", format=".4~f"),
        alt.Tooltip("se:Q", title="standard error", format=".2~g"),
    ]
    interval = x, alt.Y("low:Q", title="ΔE"), alt.Y2("high:Q")
    measured, limit = layer("measured"), layer("limit")
    return facets(
        data,
        layer("line")
        .mark_line(color=INK, strokeWidth=1.3)
        .encode(x, y, theory_dashes(theories_in(data))),
        measured.mark_rule(color=PALETTE[0]).encode(*interval),
        measured.mark_circle(color=PALETTE[0], size=40, opacity=1).encode(
            x, y, tooltip=["n:Q", *tooltip]
        ),
        limit.mark_rule(color=PALETTE[1]).encode(*interval),
        limit.mark_point(color=PALETTE[1], size=50, opacity=1).encode(x, y, tooltip=tooltip),
        columns=3,
    )
