import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import INK, PANEL, SIZE, along, dots, facets, rows, theories_in, theory_dashes

DATA = f"""
    select
        n, delta, theory, residual, z, threshold(k) as threshold,
        residual - observed_se as low, residual + observed_se as high, {PANEL}
    from theory_residuals
    where quantity = 'delta_energy'
    order by place, n, theory, delta
"""


def residuals(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """How far is ΔE from theory?

    The measured ΔE less each theory's, with bars of one standard error. All are for large n, and
    all but the cavity theory for large k, so a residual far beyond its bar shows their limits.

    detectability run study energy-fig3
    """
    data, title = rows(DATA, store), "ΔE − theory"
    points = alt.Chart().encode(along(data), alt.Y("residual:Q", title=title), SIZE)
    tooltip = [
        alt.Tooltip("n:Q", title="nodes"),
        alt.Tooltip("delta:Q"),
        alt.Tooltip("theory:N"),
        alt.Tooltip("residual:Q", format=".4~f"),
        alt.Tooltip("z:Q", format=".1f"),
    ]
    return facets(
        data,
        alt.Chart().mark_rule(color=INK, strokeWidth=0.5).encode(alt.Y(datum=0)),
        points.mark_line(strokeWidth=1.3).encode(theory_dashes(theories_in(data))),
        points.mark_rule().encode(alt.Y("low:Q", title=title), alt.Y2("high:Q")),
        dots(points, tooltip),
    )
