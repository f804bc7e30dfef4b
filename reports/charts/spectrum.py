import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import INK, PALETTE, facets, layer, rows, theory_dashes

# For each model and k: the largest n, at its first, middle and last delta.
DATA = """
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
        format('{}, {}={:g}', curve, ifnull(own_axis(curve), 'δ'), delta)
            as panel,
        dense_rank() over (order by for_ppm(model, 0) nulls last, model, k, curve, delta) as place
    from (
        select
            'bulk' as layer, curve, model, n, k, delta,
            bin_low, bin_high, eigenvalue, density, theory as semicircle, theory_cavity as cavity
        from spectral_density semi join shown using (curve, delta)
        union all by name
        select
            'extreme' as layer, curve, model, n, k, delta,
            unnest(['λ₁', 'λ₂']) as name, unnest([lambda_1, lambda_2]) as eigenvalue
        from shown
    )
    order by place, layer, eigenvalue
"""
LINES = ["cavity", "semicircle"]


def spectrum(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """What does the spectrum look like?

    The mean density of eigenvalues, with the cavity theory's and Wigner's semicircle as lines, at
    the first, a middle and the last point of the curve with the largest n. Triangles mark the means
    of the two largest eigenvalues.

    detectability run study energy-fig1
    """
    x = alt.X("eigenvalue:Q", title="λ", scale=alt.Scale(nice=False, padding=8))
    colours = alt.Color("name:N", title="Mean of", scale=alt.Scale(range=PALETTE[1:3]))
    return facets(
        rows(DATA, store),
        layer("bulk")
        .mark_rect(color=PALETTE[5])
        .encode(
            alt.X("bin_low:Q", title="λ"),
            alt.X2("bin_high:Q"),
            alt.Y("density:Q", title="Density"),
            alt.Y2(datum=0),
            tooltip=[alt.Tooltip(f"{name}:Q", format=".4~f") for name in ("eigenvalue", "density")],
        ),
        layer("bulk")
        .transform_fold([*LINES], ["theory", "predicted"])
        .transform_filter("isValid(datum.predicted)")
        .mark_line(color=INK, strokeWidth=1.1)
        .encode(x, alt.Y("predicted:Q", title="Density"), theory_dashes(LINES)),
        layer("extreme")
        .mark_point(shape="triangle-down", filled=True, size=90, opacity=1, yOffset=-6)
        .encode(x, alt.Y(datum=0), colours, tooltip=alt.Tooltip("eigenvalue:Q", format=".4~f")),
        columns=3,
    )
