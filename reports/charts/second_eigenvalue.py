import altair as alt

from queries import DEFAULT_PATH, StorePath
from reports.panels import against_delta, measured_and_theory

MEASURED = """
    select
        model, n, k, delta, lambda_2_abs as value, lambda_2_abs_se as se,
        value - t95(realizations - 1) * se as low, 2 * value - low as high
    from second_eigenvalue
"""
THEORIES = {"paper": "second_eigenvalue_theory"}


def second_eigenvalue(store: StorePath = DEFAULT_PATH) -> alt.FacetChart:
    """The second eigenvalue

    The mean of the second-largest eigenvalue magnitude, with 95% intervals. In theory it stays at
    the edge of the bulk, 2√k, and leaves it at the threshold. A sparse graph's bulk reaches
    further, and hides it for longer.
    """
    return against_delta(measured_and_theory(MEASURED, THEORIES, store), "|λ₂|", list(THEORIES))
