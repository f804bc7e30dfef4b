import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import (
    INK,
    SHAPES,
    along,
    cavity_lines,
    facets,
    layer,
    measured_and_theory,
    method_name,
)

MEASURED = f"""
    select
        curve, model, n, k, gamma, delta, overlap as value, overlap_se as se, ami, groups_found,
        greatest(value - t95(realizations - 1) * se, if(se is null, null, 0)) as low,
        least(value + t95(realizations - 1) * se, if(se is null, null, 1)) as high,
        {method_name("label")} || if(true_parameters, ', true parameters', '') as method
    from detection
"""
PANEL = """replace(curve, ' ', ', ').replace('gamma=', 'γ=').replace('=', ' = ') as panel,
    dense_rank() over (order by for_ppm(model, 0) nulls last, model, k, gamma, n, panel) as place,
    own_axis(curve) as axis"""
# A built-in method keeps its colour from chart to chart.
COLOURS = {
    "belief propagation, true parameters": "#000000",
    "belief propagation": "#882255",
    "learnt belief propagation": "#882255",
    "Bethe Hessian": "#0072B2",
    "tuned Bethe Hessian": "#332288",
    "non-backtracking": "#56B4E9",
    "modularity": "#009E73",
    "adjacency": "#E69F00",
    "Laplacian": "#CC79A7",
    "Leiden": "#999933",
}
OWN_COLOURS = ["#D55E00", "#AA00CC", "#8C510A", "#EE3377", "#44AA99", "#666666"]
LINES = {"cavity": "best possible, n = ∞", "threshold": "threshold"}


def detection(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Which method finds the groups?

    The overlap of the groups that each method finds with the true ones, with 95% bands: 1 is
    perfect and 0 is chance. Where a model has them, the dotted line is its threshold, and the wide
    grey line is the best that any method can do in an infinite graph. In a small one, luck can lift
    a method above that.

    detectability run study race
    """
    data = measured_and_theory(MEASURED, {}, store, cavity_lines("overlap"), PANEL)
    for row in data.values:
        row |= {"line": LINES[row["layer"]]} if row["layer"] in LINES else {}
    x, y = along(data), alt.Y("value:Q", title="Overlap", scale=alt.Scale(domain=[0, 1]))
    found = {row["method"] for row in data.values if "method" in row}
    own = sorted(found - COLOURS.keys())
    colours = {name: OWN_COLOURS[at % len(OWN_COLOURS)] for at, name in enumerate(own)}
    colours |= {name: colour for name, colour in COLOURS.items() if name in found}
    legend = alt.Legend(title="Method", columns=3, labelLimit=260, symbolOpacity=1)
    colour, shape = (
        channel("method:N", scale=alt.Scale(domain=[*colours], range=values), legend=legend)
        for channel, values in ((alt.Color, [*colours.values()]), (alt.Shape, SHAPES))
    )
    drawn = [name for name in LINES.values() if any(row.get("line") == name for row in data.values)]
    dashes = alt.StrokeDash(
        "line:N",
        scale=alt.Scale(
            domain=drawn, range=[[2, 3] if x == "threshold" else [1, 0] for x in drawn]
        ),
        legend=alt.Legend(
            title="Lines",
            orient="bottom",
            symbolType="stroke",
            symbolStrokeColor=INK,
            symbolSize=400,
            symbolOpacity=0.8,
        ),
    )
    tooltip = [
        alt.Tooltip("method:N"),
        alt.Tooltip("delta:Q", title=x["title"]),
        alt.Tooltip("value:Q", title="overlap", format=".3f"),
        alt.Tooltip("se:Q", title="standard error", format=".2~g"),
        alt.Tooltip("ami:Q", title="adjusted mutual information", format=".3f"),
        alt.Tooltip("groups_found:Q", title="groups found", format=".3~r"),
    ]
    measured = layer("measured").encode(x, colour)
    lines = [
        layer("threshold").mark_rule(color="#888888").encode(x, dashes),
        layer("cavity").mark_line(color=INK, strokeWidth=6, opacity=0.25).encode(x, y, dashes),
    ]
    return facets(
        data,
        *(lines if drawn else []),  # a legend of nothing has no size
        measured.mark_area(opacity=0.15).encode(alt.Y("low:Q", title="Overlap"), alt.Y2("high:Q")),
        measured.mark_line(strokeWidth=1.5).encode(y),
        measured.mark_point(size=32, opacity=1, filled=True).encode(y, shape, tooltip=tooltip),
        columns=1 if len({row["panel"] for row in data.values}) == 1 else 2,
        height=300,
    )
