from reports.marks import against_delta
from reports.plot import Plot
from reports.rows import Rows
from reports.selects import mean_of, measured_and_theory

DATA = measured_and_theory(mean_of("ds_correlation", "modularity"), {})


def correlation(rows: Rows) -> Plot:
    """Does the eigenvector follow each node's ties?

    A node's Δs is its edges inside its group less those that lead out. Radicchi's theory takes the
    modularity eigenvector to be proportional to Δs, once the groups can be detected. Each point is
    the correlation of the two within a group.

    detectability run study heterogeneous-fig1
    """
    return against_delta(rows, "correlation", "Correlation with Δs")
