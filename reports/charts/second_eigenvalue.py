import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, cavity_lines, mean_of, measured_and_theory, theories_in

MEASURED = mean_of("lambda_2_abs", "second_eigenvalue")
THEORIES = {"paper": "model_second_eigenvalue(model, k, delta)"}


def second_eigenvalue(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """When does the second eigenvalue leave the bulk?

    The mean of the second-largest eigenvalue magnitude, with 95% intervals. In the paper's theory
    it stays at the edge of the bulk, 2√k, and leaves it at the threshold. The cavity theory counts
    the hubs, which take a sparse graph's bulk further as n grows, and hide it for longer.

    detectability run study energy-fig2
    """
    data = measured_and_theory(MEASURED, THEORIES, store, cavity_lines("lambda_2"))
    return against_delta(data, "|λ₂|", theories_in(data))
