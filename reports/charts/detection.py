import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import (
    INK,
    SIZE,
    along,
    cavity_lines,
    dots,
    facets,
    layer,
    measured_and_theory,
    threshold_lines,
)

MEASURED = """
    select
        curve, model, n, k, gamma, delta, overlap as value, overlap_se as se,
        replace(replace(method, 'bethe_hessian', 'Bethe Hessian'), '_', ' ') as method
    from detection
"""


def detection(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Can the groups be found?

    The overlap of the groups found with the true ones: 1 is perfect and 0 is chance. The Bethe
    Hessian, which the measure “detection” adds, reaches the threshold even in sparse graphs. The
    wide grey line is the best that any method can do in an infinite graph.

    detectability run ppm --n 10000 --k 5 --delta 0:10:1 --measure detection --realizations 20
    """
    data = measured_and_theory(MEASURED, {}, store, cavity_lines("overlap"))
    points = layer("measured").encode(along(data), alt.Y("value:Q", title="Overlap"), SIZE)
    others = sorted({row["method"] for row in data.values if "method" in row} - {"modularity"})
    dashes = alt.Scale(domain=["modularity", *others], range=[[1, 0], [6, 4], [2, 2], [8, 2, 2, 2]])
    legend = alt.Legend(
        title="Method", orient="bottom", symbolType="stroke", symbolStrokeColor="black"
    )
    tooltip = ["n:Q", "delta:Q", "method:N", alt.Tooltip("value:Q", title="overlap", format=".3f")]
    best = layer("cavity").mark_line(color=INK, strokeWidth=3, opacity=0.25)
    return facets(
        data,
        threshold_lines(along(data)),
        points.mark_line().encode(alt.StrokeDash("method:N", scale=dashes, legend=legend)),
        best.encode(along(data), alt.Y("value:Q"), detail="n:N"),
        dots(points, tooltip),
    )
