import altair as alt

from reports.marks import PALETTE
from reports.plot import Column, Plot, tooltip
from reports.rows import Rows

DATA = """
    select
        (low + high) / 2 as eigenvalue, weight / (high - low) as density, delta as strength,
        curve as panel, dense_rank() over (order by model, k, n, curve) as place
    from label_spectrum
    order by place, delta, low
"""
TABLE = [
    Column("strength", "delta", "~g", "Strength of the groups, δ"),
    *(Column(name, name, ".3~g") for name in ("eigenvalue", "density")),
]


def label_spectrum(rows: Rows) -> Plot:
    """Where in the spectrum do the groups lie?

    The true groups can be written as a sum of the adjacency matrix's eigenvectors. Each line shows
    how much of that sum falls at each eigenvalue. With no groups it follows the spectrum itself.

    detectability run study bulk
    """
    legend = alt.Legend(title=None, labelExpr="'δ = ' + datum.label")
    colour = alt.Color("strength:N", scale=alt.Scale(range=PALETTE), legend=legend)
    lines = alt.Chart().encode(alt.X("eigenvalue:Q"), alt.Y("density:Q"), colour)
    layers = [
        lines.mark_line(strokeWidth=1.5, interpolate="step"),
        lines.mark_circle(size=4, opacity=1).encode(tooltip=tooltip(TABLE)),
    ]
    across = alt.X(title="Eigenvalue, λ", scale=alt.Scale(nice=False))
    return Plot(across, alt.Y(title="The groups’ weight, per unit of λ"), layers, TABLE)
