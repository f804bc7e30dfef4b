from reports.marks import against_delta
from reports.plot import Column, Plot
from reports.rows import Rows
from reports.selects import cavity_lines, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, realizations,
        slope as value, slope_se as se, slope_low as low, slope_high as high, theory_cavity
    from energy_slope
"""
THEORIES = {
    "Böttcher et al.": "for_ppm(model, slope_paper(k, delta))",
    "smooth theory": "for_ppm(model, slope_smooth(k, delta))",
}
DATA = measured_and_theory(MEASURED, THEORIES, cavity_lines("slope"))


def energy_slope(rows: Rows) -> Plot:
    """Is there a kink at the threshold?

    Each point is how fast the mean energy changes with δ, which is measured directly on each
    graph. A kink in ΔE at the threshold would show here as a jump.

    detectability run study energy-size
    """
    theory = Column("theory_cavity", "cavity_theory", ".5~g")
    return against_delta(rows, "slope", "Slope of the energy, d⟨E⟩/dδ", theory)
