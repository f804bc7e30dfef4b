import altair as alt

from reports.marks import (
    ERROR,
    GRAPHS,
    HIGH,
    INK,
    INTERVAL,
    LOW,
    along,
    dots,
    keyed,
    layer,
    strength,
    strokes,
    upright,
)
from reports.plot import Column, Plot
from reports.rows import Rows
from reports.selects import cavity_lines, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, realizations,
        overlap as value, overlap_se as se, ami, groups_found, theory,
        greatest(value - t95(realizations - 1) * se, if(se is null, null, 0)) as low,
        least(value + t95(realizations - 1) * se, if(se is null, null, 1)) as high,
        method_name(label) || if(true_parameters, ', told the model', '') as method,
        count(distinct label) over (partition by curve) as tried
    from detection
"""
# The curves on which most methods were tried come first.
PANEL = """curve as panel,
    dense_rank() over (
        order by tried desc, for_ppm(model, 0) nulls last, model, k, gamma, n, panel
    ) as place,
    own_axis(curve) as axis"""
DATA = measured_and_theory(
    MEASURED, {}, cavity_lines("overlap", "best possible, n = ∞"), panel=PANEL
)
# A built-in method keeps its colour from chart to chart. Those that score alike differ most.
COLOURS = {
    "belief propagation, told the model": "#000000",
    "belief propagation": "#666666",
    "learnt belief propagation": "#CC3311",
    "Bethe Hessian": "#0072B2",
    "tuned Bethe Hessian": "#DDAA00",
    "non-backtracking": "#EE77CC",
    "modularity": "#009E73",
    "adjacency": "#EE7733",
    "Laplacian": "#33BBEE",
    "Leiden": "#8C510A",
}
OWN_COLOURS = ["#AA00CC", "#88BB00", "#EE3377", "#332288", "#44AA99", "#882255"]


def detection(rows: Rows) -> Plot:
    """Which method finds the groups?

    Each point is how well the groups that a method finds match the true ones: an overlap of 1 is
    perfect. In a small graph even a guess scores a little above 0, and a method can start before
    the threshold. A method that cuts the groups into many pieces, as Leiden often does, scores 0.

    detectability run study race
    """
    found = {row["method"] for row in rows if "method" in row}
    own = sorted(found - COLOURS.keys())
    colours = {name: OWN_COLOURS[at % len(OWN_COLOURS)] for at, name in enumerate(own)}
    colours |= {name: colour for name, colour in COLOURS.items() if name in found}
    (colour, shape), lines = keyed("method", colours), strokes(rows, INTERVAL)
    table = [
        *(Column("method", "method", None), strength(rows), Column("value", "overlap", ".3f")),
        *(ERROR, LOW, HIGH, GRAPHS, Column("theory", "best_possible", ".3f")),
        *(
            Column("ami", "adjusted_mutual_information", ".3f"),
            Column("groups_found", "groups_found"),
        ),
    ]
    x, y = alt.X("delta:Q"), alt.Y("value:Q")
    measured = layer("measured").encode(x, colour)
    layers = [
        upright(layer("threshold"), x, lines),
        layer("cavity").mark_line(color=INK).encode(x, y, *lines),
        measured.mark_area(opacity=0.15).encode(alt.Y("low:Q"), alt.Y2("high:Q")),
        measured.mark_line(strokeWidth=1.3).encode(y),
        dots(measured.encode(y), shape, table),
    ]
    up = alt.Y(title="Overlap with the true groups", scale=alt.Scale(nice=False, padding=8))
    return Plot(along(rows), up, layers, table, reach=1.6)
