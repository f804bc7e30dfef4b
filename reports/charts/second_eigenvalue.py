import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, mean_of, measured_and_theory

MEASURED = mean_of("lambda_2_abs", "second_eigenvalue")
THEORIES = {"paper": "model_second_eigenvalue(model, k, delta)"}


def second_eigenvalue(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """When does the second eigenvalue leave the bulk?

    The mean of the second-largest eigenvalue magnitude, with 95% intervals. In theory it stays at
    the edge of the bulk, 2√k, and leaves it at the threshold. A sparse graph's bulk reaches
    further, and hides it for longer.

    detectability run study energy-fig2
    """
    return against_delta(measured_and_theory(MEASURED, THEORIES, store), "|λ₂|", list(THEORIES))
