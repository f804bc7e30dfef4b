from reports.marks import against_delta
from reports.plot import Plot
from reports.rows import Rows
from reports.selects import mean_of, measured_and_theory

SCALED = """(
    select *, ifnull(for_power_law(model, scaled_lambda), modularity_lambda) as shown,
        ifnull(for_power_law(model, scaled_lambda_se), modularity_lambda_se) as shown_se
    from modularity
)"""
THEORY = "ifnull(for_power_law(model, delta / 2), model_modularity(model, 0, k, null, delta))"
DATA = measured_and_theory(mean_of("shown", SCALED), {"Radicchi": THEORY})


def modularity(rows: Rows) -> Plot:
    """Does modularity follow Radicchi's prediction?

    Each point is the mean top eigenvalue of the modularity matrix, which rises once that matrix
    sees the groups. Where all degrees are equal, the threshold is twice as far out. Any panel of
    a power law is scaled by the spread of its degrees, so that all sizes share his line.

    detectability run study heterogeneous-fig2
    """
    return against_delta(rows, "modularity_lambda", "Top modularity eigenvalue")
