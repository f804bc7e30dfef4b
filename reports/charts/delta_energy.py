import altair as alt

from queries import DEFAULT_PATH, StorePath
from reports.panels import DASHES, against_delta, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, delta_energy as value, delta_energy_se as se,
        delta_energy_low as low, delta_energy_high as high,
        delta_energy_plain as plain, delta_energy_plain_se as plain_se, estimator, realizations
    from delta_energy
"""
THEORIES = {name: f"if(model = 'ppm', delta_energy_{name}(k, delta), null)" for name in DASHES}


def delta_energy(store: StorePath = DEFAULT_PATH) -> alt.FacetChart:
    """Graph energy against community strength

    ΔE is the mean energy less that of graphs with no communities. Bands are 95% intervals, often
    thinner than the points. The dotted line is the detectability threshold, 2√k. The paper's
    theory is flat up to it; the smooth theory also counts how the bulk of the spectrum responds.
    """
    return against_delta(
        measured_and_theory(MEASURED, THEORIES, store),
        "ΔE",
        list(THEORIES),
        alt.Tooltip("estimator:N"),
        alt.Tooltip("plain:Q", title="plain ΔE", format=".3~f"),
        alt.Tooltip("plain_se:Q", title="its standard error", format=".2~g"),
        alt.Tooltip("realizations:Q", title="graphs"),
    )
