import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, mean_of, measured_and_theory


def best_eigenvector(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Does any one eigenvector hold the groups?

    The overlap of the true groups with the signs of whichever eigenvector of the adjacency matrix
    matches them best. Picking the best of n gives something even with no groups, at δ = 0.

    detectability run study bulk
    """
    data = measured_and_theory(mean_of("overlap", "best_eigenvector"), {}, store)
    return against_delta(data, "Best eigenvector’s overlap", [])
