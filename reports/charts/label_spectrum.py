import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import PALETTE, facets, rows

DATA = """
    select
        (low + high) / 2 as eigenvalue, weight / (high - low) as density, delta as strength,
        replace(curve, ' ', ', ').replace('=', ' = ') as panel,
        dense_rank() over (order by model, k, n, curve) as place
    from label_spectrum
    order by place, delta, low
"""


def label_spectrum(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Where in the spectrum do the groups lie?

    The true labels, written as a sum of the adjacency matrix's eigenvectors: the share of their
    squared length that falls at each eigenvalue. With no groups it follows the spectrum itself.

    detectability run study bulk
    """
    lines = alt.Chart().mark_line(strokeWidth=1.5, interpolate="step")
    return facets(
        rows(DATA, store),
        lines.encode(
            alt.X("eigenvalue:Q", title="Eigenvalue λ", scale=alt.Scale(nice=False)),
            alt.Y("density:Q", title="The labels’ weight, per unit of λ"),
            alt.Color("strength:N", title="δ", scale=alt.Scale(range=PALETTE)),
            tooltip=[alt.Tooltip(f"{x}:Q", format=".3~g") for x in ("eigenvalue", "density")],
        ),
    )
