import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, mean_of, measured_and_theory


def projection(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """How much of the eigenvector lies on the groups?

    The sum of the modularity eigenvector over one group, divided by the root of the group's size.
    It is 0.71 for a vector that is constant on each group. The other group's is its negative.

    detectability run study heterogeneous-fig3
    """
    data = measured_and_theory(mean_of("projection", "modularity"), {}, store)
    return against_delta(data, "⟨v₁|1⟩/√(n/2)", [])
