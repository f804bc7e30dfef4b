import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, mean_of, measured_and_theory

SCALED = """(
    select *, ifnull(for_power_law(model, scaled_lambda), modularity_lambda) as shown,
        ifnull(for_power_law(model, scaled_lambda_se), modularity_lambda_se) as shown_se
    from modularity
)"""
THEORIES = {
    "paper": "ifnull(for_power_law(model, delta / 2), model_modularity(model, 0, k, null, delta))"
}


def modularity(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Does modularity follow Radicchi's prediction?

    The top eigenvalue of the modularity matrix, with his prediction dashed. His c_in − c_out is
    δ/2. With equal degrees the threshold is twice as far out. A power law's λ is divided by q₂/q₁.

    detectability run study heterogeneous-fig2
    """
    data = measured_and_theory(mean_of("shown", SCALED), THEORIES, store)
    return against_delta(data, "Modularity λ", list(THEORIES))
