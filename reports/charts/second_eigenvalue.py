from reports.marks import against_delta
from reports.plot import Plot
from reports.rows import Rows
from reports.selects import cavity_lines, mean_of, measured_and_theory

THEORY = "model_second_eigenvalue(model, k, delta)"
THEORIES = {
    "Böttcher et al.": f"for_ppm(model, {THEORY})",
    "Radicchi": f"if(for_ppm(model, true), null, {THEORY})",
}
DATA = measured_and_theory(
    mean_of("lambda_2_abs", "second_eigenvalue"), THEORIES, cavity_lines("lambda_2")
)


def second_eigenvalue(rows: Rows) -> Plot:
    """When does the second eigenvalue leave the bulk?

    Each point is the mean size of the second-largest eigenvalue. It stays at the edge of the bulk
    until the groups lift it out. In a sparse graph, nodes of unusually high degree widen the bulk,
    and hide it until after the threshold. Only the cavity theory counts them, though it is rough
    below about 1,000 nodes.

    detectability run study energy-fig2
    """
    return against_delta(rows, "lambda_2_abs", "Second eigenvalue, |λ2|")
