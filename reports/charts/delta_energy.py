import altair as alt

from queries import DEFAULT_PATH, Source
from reports.panels import against_delta, cavity_lines, measured_and_theory, theories_in

MEASURED = """
    select
        curve, model, n, k, gamma, delta, delta_energy as value, delta_energy_se as se,
        delta_energy_low as low, delta_energy_high as high,
        delta_energy_plain as plain, delta_energy_plain_se as plain_se, estimator, realizations
    from delta_energy
"""
THEORIES = {name: f"for_ppm(model, delta_energy_{name}(k, delta))" for name in ("paper", "smooth")}
CAVITY = cavity_lines("delta_energy")
OVERLAY = """
select 'theory' as layer, panel, place, threshold, delta, '−Δλ₂' as theory, -rise as value
from second_eigenvalue join spans using (model, k)
where for_ppm(model, true) and n >= 10000 and delta between first and last
qualify n = max(n) over (partition by k)
"""


def delta_energy(store: Source = DEFAULT_PATH) -> alt.FacetChart:
    """Does the energy see communities?

    ΔE is the mean energy less that at the baseline, with 95% intervals that are often thinner than
    the points. On a built-in model the baseline is δ = 0, which has no communities. Unequal groups
    or degrees also move ΔE for reasons other than communities.
    The vertical line is the detectability threshold. The cavity theory holds at any mean degree and
    is drawn for each n. The other two need a large one: the paper's is flat up to the threshold,
    and the smooth theory also counts how the bulk of the spectrum responds. Where the
    store has graphs of 10⁴ nodes or more, −Δλ₂ is −(|λ₂| − |λ₂| at δ = 0) on the largest.

    detectability run study energy-fig3
    """
    data = measured_and_theory(MEASURED, THEORIES, store, f"{CAVITY}union all by name{OVERLAY}")
    return against_delta(
        data,
        "ΔE",
        theories_in(data),
        alt.Tooltip("estimator:N"),
        alt.Tooltip("plain:Q", title="plain ΔE", format=".3~f"),
        alt.Tooltip("plain_se:Q", title="its standard error", format=".2~g"),
        alt.Tooltip("realizations:Q", title="graphs"),
    )
