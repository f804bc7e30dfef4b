from reports.marks import against_delta
from reports.plot import Plot
from reports.rows import Rows
from reports.selects import mean_of, measured_and_theory

DATA = measured_and_theory(mean_of("overlap", "best_eigenvector"), {})


def best_eigenvector(rows: Rows) -> Plot:
    """Does any one eigenvector hold the groups?

    Each eigenvector of the adjacency matrix cuts the nodes in two by its signs. A point is the
    overlap of the best such cut with the true groups. Picking the best of so many gives something
    even with no groups, at δ = 0.

    detectability run study bulk
    """
    return against_delta(rows, "overlap", "Best eigenvector’s overlap")
