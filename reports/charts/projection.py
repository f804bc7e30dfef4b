from reports.marks import against_delta
from reports.plot import Plot
from reports.rows import Rows
from reports.selects import mean_of, measured_and_theory

DATA = measured_and_theory(mean_of("projection", "modularity"), {})


def projection(rows: Rows) -> Plot:
    """How much of the eigenvector lies on the groups?

    The top eigenvector of the modularity matrix gives each node a number. Their sum over one group,
    divided by the root of its size, is near 0 if the vector misses the groups, and 0.71 at best.

    detectability run study heterogeneous-fig3
    """
    return against_delta(rows, "projection", "Projection on one group")
