import altair as alt

from queries import DEFAULT_PATH, StorePath
from reports.panels import against_delta, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta,
        slope as value, slope_se as se, slope_low as low, slope_high as high
    from energy_slope
"""
THEORIES = {"paper": "slope_paper(k, delta)", "smooth": "slope_smooth(k, delta)"}


def energy_slope(store: StorePath = DEFAULT_PATH) -> alt.FacetChart:
    """The slope of the energy

    The derivative of the mean energy in k_aa − k_ab, measured on each graph directly, with 95%
    intervals. A kink in ΔE at the threshold would show here as a jump.
    """
    return against_delta(measured_and_theory(MEASURED, THEORIES, store), "Slope", list(THEORIES))
