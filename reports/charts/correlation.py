import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, mean_of, measured_and_theory


def correlation(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Does the eigenvector follow Δs?

    Δs is a node's inside less outside strength. Radicchi's theory takes the modularity eigenvector
    to be proportional to it, where the groups are detectable. The correlation is measured within a
    group.

    detectability run study heterogeneous-fig1
    """
    data = measured_and_theory(mean_of("ds_correlation", "modularity"), {}, store)
    return against_delta(data, "Correlation", [])
