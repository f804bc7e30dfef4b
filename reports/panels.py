"""What the charts against delta share: a panel for each model and k, and a colour for each n."""

import textwrap
from dataclasses import dataclass
from typing import Any

import altair as alt

import queries
from queries import Source

# Okabe and Ito's palette, which survives colour blindness. Shapes tell sizes apart in print too.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
SHAPES = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-left"]
INK = "#444444"
DASHES: dict[str, list[float]] = {
    "cavity": [1, 0],
    "paper": [6, 4],
    "smooth": [7, 2.5, 1.5, 2.5],
    "−Δλ₂": [1.5, 2.5],
    "semicircle": [6, 4],
    "fit": [2, 2],
}
ZOOM = 1.6  # thresholds, out to which the zoom reaches
STYLE = {
    "axis": {
        "gridColor": "#eeeeee",
        "labelFontSize": 11,
        "titleFontSize": 13,
        "titleFontWeight": 400,
    },
    "legend": {"orient": "top", "labelFontSize": 11, "titleFontSize": 12, "titleOrient": "left"},
    "view": {"stroke": None},
}

PANEL = """replace(curve_family(curve), ' ', ', ')
        .replace('gamma=', 'γ=').replace('=', ' = ') as panel,
    dense_rank() over (order by for_ppm(model, 0) nulls last, model, k, gamma, panel) as place,
    own_axis(curve) as axis"""
# Two files may share a name.
NETWORK_NAME = (
    "network || if(count(distinct id) over (partition by network) > 1, ' ' || id[:6], '')"
)

_SIZES = alt.Legend(symbolOpacity=1, labelExpr="isValid(datum.value) ? datum.label : 'any'")
_NODES = alt.ExprRef("sizes")  # with one domain, the two legends become one
SIZE = alt.Color("n:N", title="n", scale=alt.Scale(domain=_NODES, range=PALETTE), legend=_SIZES)
SHAPE = alt.Shape("n:N", title="n", scale=alt.Scale(domain=_NODES, range=SHAPES), legend=_SIZES)


@dataclass(frozen=True)
class Rows:
    """A chart's data, and the query that gave it."""

    sql: str
    values: list[dict[str, Any]]


def rows(text: str, store: Source) -> Rows:
    """Seven digits and no NULLs keep the page small."""
    values = [
        {
            key: float(f"{x:.7g}") if isinstance(x, float) else x
            for key, x in row.items()
            if x is not None
        }
        for row in queries.sql(text, store).to_dicts()
    ]
    return Rows(textwrap.dedent(text).strip(), values)


def axis_title(data: Rows) -> str:
    """Only a built-in model's axis is known to be the strength of its communities."""
    axes = {row.get("axis") for row in data.values if row.get("layer", "measured") == "measured"}
    if len(axes) > 1:
        return " or ".join(sorted({each or "δ" for each in axes})) + ", by model"
    return next(iter(axes), None) or "Community strength δ"


def along(data: Rows) -> alt.X:
    return alt.X("delta:Q", title=axis_title(data), scale=alt.Scale(nice=False))


def sizes_in(values: list[dict[str, Any]]) -> list[int | None]:
    """The values of n. A user's model may have none."""
    sizes = {row.get("n") for row in values if row.get("layer", "measured") == "measured"}
    return sorted(sizes, key=lambda n: n or 0)


def mean_of(column: str, view: str) -> str:
    """A query for `measured_and_theory`, of a column that is a plain mean."""
    return f"""
    select
        curve, model, n, k, gamma, delta, {column} as value, {column}_se as se,
        value - t95(realizations - 1) * se as low, 2 * value - low as high
    from {view}
"""


def cavity_lines(column: str) -> str:
    """For `more`: a column of the stored theory, with a line for each n."""
    return f"""
select 'cavity' as layer, panel, place, threshold, n, delta, 'cavity' as theory, {column} as value
from cavity join (
    select curve, panel, place, threshold, n, min(delta) as first, max(delta) as last
    from measured group by all
) using (curve)
where value is not null and delta between first and last
"""


def measured_and_theory(
    measured: str, theories: dict[str, str], store: Source, more: str = "", panel: str = PANEL
) -> Rows:
    """Rows for `against_delta`.

    `measured` selects curve, model, n, k, gamma, delta, value, se, low and high. `theories` gives
    each theory as SQL in model, k and delta, which is drawn on a fine grid over the measured range.
    `more` is a further select, which may read `measured` and `spans`.
    """
    lines = [
        f"select 'theory' as layer, panel, place, threshold, delta, '{name}' as theory,\n"
        f"    {formula} as value\nfrom grid where value is not null"
        for name, formula in theories.items()
    ]
    return rows(
        f"""
with values_at_points as ({measured}),
measured as materialized (
    select *, {panel}
    from values_at_points join (select distinct curve, threshold from points) using (curve)
    where value is not null and is_model(model)
),
spans as (
    select
        panel, place, model, k,
        min(threshold) as threshold, min(delta) as first, max(delta) as last
    from measured group by all
),
grid as (select *, first + (last - first) * (unnest(range(101)) / 100) ^ 1.5 as delta from spans)

select 'measured' as layer, * exclude (curve, model, k, gamma) from measured
union all by name
select 'threshold' as layer, panel, place, threshold, side * threshold as delta
from spans, unnest([-1, 1]) as sides(side)
where delta between first and last or (side = 1 and last >= 0 and delta is not null)
"""
        + "".join(f"union all by name\n{each.strip()}\n" for each in (*lines, more) if each)
        + "order by place, layer, n, delta"
        + (", theory" if lines or more else ""),
        store,
    )


def layer(name: str) -> alt.Chart:
    chart: alt.Chart = alt.Chart().transform_filter(alt.datum.layer == name)
    return chart


def threshold_lines(x: alt.X) -> alt.Chart:
    return layer("threshold").mark_rule(color="#888888", strokeDash=[2, 3]).encode(x)


def theory_dashes(names: list[str]) -> alt.StrokeDash:
    scale = alt.Scale(domain=names, range=[DASHES[name] for name in names])
    legend = alt.Legend(
        title="Lines", orient="bottom", symbolStrokeColor=INK, symbolType="stroke", symbolSize=500
    )
    return alt.StrokeDash("theory:N", scale=scale, legend=legend)


def theories_in(data: Rows) -> list[str]:
    """Those that the rows have, so that the legend names no other."""
    found = {row.get("theory") for row in data.values}
    return [name for name in DASHES if name in found]


def dots(chart: alt.Chart, tooltip: list[Any]) -> alt.Chart:
    marked: alt.Chart = chart.mark_point(size=32, opacity=1, filled=True).encode(
        SHAPE, tooltip=tooltip
    )
    return marked


def against_delta(
    data: Rows, title: str, theories: list[str], *details: alt.Tooltip
) -> alt.FacetChart:
    """Measured points with their 95% intervals, the theories, and the threshold."""
    x, y = along(data), alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
    tooltip = [
        alt.Tooltip("n:Q", title="nodes"),
        alt.Tooltip("delta:Q", title=axis_title(data)),
        alt.Tooltip("value:Q", title=title, format=".5~f"),
        alt.Tooltip("se:Q", title="standard error", format=".2~g"),
        *details,
    ]
    measured = layer("measured").encode(x, color=SIZE)
    theory = layer("theory").mark_line(color=INK, strokeWidth=1.3)
    cavity = layer("cavity").mark_line(strokeWidth=1.3)
    interval = alt.Y("low:Q", title=title), alt.Y2("high:Q")
    return facets(
        data,
        threshold_lines(x),
        measured.mark_area(opacity=0.2).encode(*interval),
        measured.mark_rule().encode(*interval),
        *([theory.encode(x, y, theory_dashes(theories))] if theories else []),
        *([cavity.encode(x, y, SIZE, theory_dashes(theories))] if "cavity" in theories else []),
        dots(measured.encode(y), tooltip),
    )


def facets(data: Rows, *layers: Any, columns: int = 2, height: Any = None) -> alt.FacetChart:
    """Where the rows know their threshold, the chart gets a switch to zoom on it."""
    room = 840 // min(max(columns, 2), 3)
    header = alt.Header(
        labelFontSize=14,
        labelFontWeight="bold",
        labelPadding=4,
        labelLimit=room,
        # A title that is too long for its panel breaks at its commas.
        labelExpr=f"length(datum.value) > {room // 7} ? split(datum.value, ', ') : datum.value",
    )
    panel = alt.Facet(
        "panel:N", title=None, header=header, sort=alt.EncodingSortField("place", "min")
    )
    parameters, filters = [alt.VariableParameter("sizes", value=sizes_in(data.values))], []
    if any("threshold" in row for row in data.values):
        switch = alt.binding_checkbox(name="Zoom on the threshold ")
        parameters.append(alt.VariableParameter("zoom", switch, value=False))
        near = f"!zoom || !datum.threshold || abs(datum.delta) <= {ZOOM} * datum.threshold"
        filters.append(alt.FilterTransform(near))
    size: dict[str, Any] = {
        "width": min(840 // columns - 50, 600),
        "height": height or 480 // max(columns, 2),
    }
    # In one call, because each of Altair's chained methods copies the whole chart.
    chart = alt.FacetChart(
        alt.NamedData("rows"),
        alt.LayerChart(layer=layers, **size),
        panel,
        params=parameters,
        transform=filters,
        columns=columns,
        spacing=24,
        resolve={"scale": dict.fromkeys(("x", "y", "yOffset"), "independent")},
        usermeta={"sql": data.sql},
        config=STYLE,
    )
    # Added last and by name, the rows escape Altair's checks and its limit of 5,000.
    chart.datasets = {"rows": data.values}
    return chart


def method_name(column: str) -> str:
    """SQL for a method's name in words. A user's own keeps its spelling."""
    return f"""case {column}
            when 'belief_propagation' then 'belief propagation'
            when 'learnt_belief_propagation' then 'learnt belief propagation'
            when 'bethe_hessian' then 'Bethe Hessian'
            when 'tuned_bethe_hessian' then 'tuned Bethe Hessian'
            when 'non_backtracking' then 'non-backtracking'
            when 'laplacian' then 'Laplacian'
            when 'leiden' then 'Leiden'
            else {column}
        end"""
