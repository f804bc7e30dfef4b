"""What the charts against delta share: a panel for each model and k, and a colour for each n."""

from typing import Any

import altair as alt

import queries
from queries import StorePath

# Okabe and Ito's palette, which survives colour blindness.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
INK = "#444444"
DASHES = {"paper": [6, 4], "smooth": [1, 0]}

PANEL = """
    replace(regexp_replace(curve, ' n=\\d+', ''), ' ', ', ').replace('=', ' = ') as panel,
    dense_rank() over (order by model, k, gamma, panel) as place
"""
X = alt.X("delta:Q", title="k_aa − k_ab", scale=alt.Scale(nice=False))
SIZE = alt.Color(
    "n:N", title="Nodes", scale=alt.Scale(range=PALETTE), legend=alt.Legend(symbolOpacity=1)
)


def rows(text: str, store: StorePath) -> alt.InlineData:
    """Query results as chart data. Inline values are free of Altair's limit of 5,000 rows."""
    return alt.InlineData(values=queries.sql(text, store).to_dicts())


def mean_of(column: str, view: str) -> str:
    """A query for `measured_and_theory`, of a column that is a plain mean."""
    return f"""
        select
            curve, model, n, k, gamma, delta, {column} as value, {column}_se as se,
            value - t95(realizations - 1) * se as low, 2 * value - low as high
        from {view}
    """


def measured_and_theory(
    measured: str, theories: dict[str, str], store: StorePath
) -> alt.InlineData:
    """Rows for `against_delta`.

    `measured` selects curve, model, n, k, gamma, delta, value, se, low and high. `theories` gives
    each theory as SQL in model, k and delta, which is drawn on a fine grid over the measured range.
    """
    lines = "".join(
        f"""union all by name
        select 'theory' as layer, panel, place, delta, '{name}' as theory, {formula} as value
        from grid where value is not null """
        for name, formula in theories.items()
    )
    return rows(
        f"""
        with measured as materialized (select *, {PANEL} from ({measured}) where value is not null),
        spans as (
            select panel, place, model, k, threshold, min(delta) as first, max(delta) as last
            from measured join (select distinct curve, threshold from points) using (curve)
            group by all
        ),
        grid as (select *, first + (last - first) * unnest(range(121)) / 120 as delta from spans)
        select 'measured' as layer, * exclude (curve, model, k, gamma) from measured
        union all by name
        select 'threshold' as layer, panel, place, side * threshold as delta
        from spans, unnest([-1, 1]) as sides(side)
        where delta is not null and (delta between first and last or (side = 1 and last >= 0))
        {lines}
        order by place, layer, n, delta
        """,
        store,
    )


def layer(name: str) -> alt.Chart:
    chart: alt.Chart = alt.Chart().transform_filter(alt.datum.layer == name)
    return chart


def threshold_lines() -> alt.Chart:
    return layer("threshold").mark_rule(color="#888888", strokeDash=[2, 3]).encode(X)


def theory_dashes(names: list[str]) -> alt.StrokeDash:
    scale = alt.Scale(domain=names, range=[DASHES[name] for name in names])
    legend = alt.Legend(title="Theory", symbolStrokeColor=INK, symbolType="stroke", symbolSize=500)
    return alt.StrokeDash("theory:N", scale=scale, legend=legend)


def against_delta(
    data: alt.InlineData, title: str, theories: list[str], *details: alt.Tooltip
) -> alt.FacetChart:
    """Measured points with their 95% band, the theories, and the threshold."""
    y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
    tooltip = [
        alt.Tooltip("n:Q", title="nodes"),
        alt.Tooltip("delta:Q"),
        alt.Tooltip("value:Q", title=title, format=".5~f"),
        alt.Tooltip("se:Q", title="standard error", format=".2~g"),
        *details,
    ]
    measured = layer("measured").encode(X, color=SIZE)
    theory = layer("theory").mark_line(color=INK, strokeWidth=1.3)
    interval = alt.Y("low:Q", title=title), alt.Y2("high:Q")
    return facets(
        data,
        threshold_lines(),
        measured.mark_area(opacity=0.25).encode(*interval),
        measured.mark_rule().encode(*interval),
        *([theory.encode(X, y, theory_dashes(theories))] if theories else []),
        measured.mark_circle(size=45, opacity=1).encode(y, tooltip=tooltip),
    )


def facets(data: alt.InlineData, *layers: Any, columns: int = 2) -> alt.FacetChart:
    header = alt.Header(labelFontSize=14, labelFontWeight="bold", labelPadding=4)
    panel = alt.Facet(
        "panel:N", title=None, header=header, sort=alt.EncodingSortField("place", "min")
    )
    chart: alt.FacetChart = (
        alt.layer(*layers, data=data)
        .properties(width=min(840 // columns - 50, 600), height=520 // max(columns, 2))
        .facet(panel, columns=columns, spacing=24)
        .resolve_scale(x="independent", y="independent")
        .configure_axis(
            gridColor="#eeeeee", labelFontSize=11, titleFontSize=13, titleFontWeight=400
        )
        .configure_legend(orient="top", labelFontSize=12, titleFontSize=12, titleOrient="left")
        .configure_view(stroke=None)
    )
    return chart
