import altair as alt

from reports.marks import INK, PALETTE, layer, strokes
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows
from reports.selects import AT_DELTA

# For each model and k: the largest n, at its first, middle and last delta.
DATA = f"""
    with largest as (
        from second_eigenvalue
        semi join (from realizations where histogram_low is not null) using (curve, delta)
        where is_model(model)
        qualify n = max(n) over (partition by model, k, gamma)
    ),
    shown as materialized (
        from largest
        qualify delta in (
            min(delta) over (partition by curve),
            quantile_disc(delta, 0.5) over (partition by curve),
            max(delta) over (partition by curve)
        )
    )
    select
        * exclude (curve, model, n, k, delta),
        curve as panel, {AT_DELTA} as detail,
        dense_rank() over (order by for_ppm(model, 0) nulls last, model, k, curve, delta) as place
    from (
        select
            'bulk' as layer, curve, model, n, k, delta,
            bin_low, bin_high, eigenvalue, density, theory as semicircle, theory_cavity as cavity
        from spectral_density semi join shown using (curve, delta)
        union all by name
        select
            'extreme' as layer, curve, model, n, k, delta,
            unnest(['largest, λ1', 'second, λ2']) as name,
            unnest([lambda_1, lambda_2]) as eigenvalue
        from shown
    )
    order by place, layer, eigenvalue
"""
LINES = {"cavity": "cavity theory", "semicircle": "semicircle"}
TABLE = [
    *(Column(name, name) for name in ("eigenvalue", "bin_low", "bin_high", "density")),
    *(Column("cavity", "cavity_theory"), Column("semicircle", "semicircle")),
]


def spectrum(rows: Rows) -> Plot:
    """What does the spectrum look like?

    The bars show where a graph's eigenvalues lie, on average. Nearly all are in one heap, the bulk.
    Strong groups lift the second eigenvalue out of it, toward the largest.

    detectability run study energy-fig1
    """
    names = ["all eigenvalues", "largest, λ1", "second, λ2"]
    scale = alt.Scale(domain=names, range=[PALETTE[5], *PALETTE[1:3]])
    colour = alt.Color("name:N", title=None, scale=scale)
    lines = strokes([], *(line for field, line in LINES.items() if any(field in x for x in rows)))
    x, bulk = alt.X("eigenvalue:Q"), layer("bulk").transform_calculate(name=repr(names[0]))
    bars = alt.X("bin_low:Q"), alt.X2("bin_high:Q"), alt.Y("density:Q"), alt.Y2(datum=0)
    layers = [
        bulk.mark_rect().encode(*bars, colour, tooltip=tooltip(TABLE)),
        *(
            bulk.transform_filter(f"isValid(datum.{field})")
            .transform_calculate(line=repr(line))
            .mark_line(color=INK)
            .encode(x, alt.Y(f"{field}:Q"), *lines)
            for field, line in LINES.items()
        ),
        layer("extreme")
        .mark_point(shape="triangle-down", filled=True, size=90, opacity=1, yOffset=-6)
        .encode(x, alt.Y(datum=0), colour, tooltip=tooltip(TABLE[:1])),
    ]
    across = alt.X(title="Eigenvalue, λ", scale=alt.Scale(nice=False, padding=8))
    return Plot(across, alt.Y(title="Density"), layers, TABLE, "bulk", columns=3)
