import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, cavity_lines, measured_and_theory, theories_in

MEASURED = """
    select
        curve, model, n, k, gamma, delta,
        slope as value, slope_se as se, slope_low as low, slope_high as high
    from energy_slope
"""
THEORIES = {name: f"for_ppm(model, slope_{name}(k, delta))" for name in ("paper", "smooth")}


def energy_slope(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Is there a kink at the threshold?

    The derivative of the mean energy in δ, measured on each graph directly, with 95% intervals. A
    kink in ΔE at the threshold would show here as a jump.

    detectability run study energy-size
    """
    data = measured_and_theory(MEASURED, THEORIES, store, cavity_lines("slope"))
    return against_delta(data, "d⟨E⟩/dδ", theories_in(data))
