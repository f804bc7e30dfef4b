from reports.marks import against_delta
from reports.plot import Column, Plot
from reports.rows import Rows
from reports.selects import cavity_lines, measured_and_theory

MEASURED = """
    select
        curve, model, n, k, gamma, delta, realizations,
        delta_energy as value, delta_energy_se as se,
        delta_energy_low as low, delta_energy_high as high, theory_cavity
    from delta_energy
"""
THEORIES = {
    "Böttcher et al.": "for_ppm(model, delta_energy_paper(k, delta))",
    "smooth theory": "for_ppm(model, delta_energy_smooth(k, delta))",
}
OVERLAY = """
select 'theory' as layer, panel, place, delta, 'change in −|λ2|' as line, -rise as value
from second_eigenvalue join spans using (model, k)
where for_ppm(model, true) and n >= 10000 and delta between first and last
qualify n = max(n) over (partition by k)
"""
DATA = measured_and_theory(MEASURED, THEORIES, cavity_lines("delta_energy"), OVERLAY)


def delta_energy(rows: Rows) -> Plot:
    """Does the energy see the groups?

    Each point is ΔE: how far the mean energy has moved from its value with no groups. The lines are
    theories, and none is fitted. The cavity theory holds at any mean degree, and the other two
    need a large one. Groups of unequal size or degree also move ΔE for other reasons.

    detectability run study energy-fig3
    """
    theory = Column("theory_cavity", "cavity_theory", ".5~g")
    return against_delta(rows, "delta_energy", "Change in energy, ΔE", theory, reach=1.25)
