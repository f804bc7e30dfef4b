"""A control for the slope's skewed noise, which is the square of a chance imbalance of the groups.

With f = 1/√(1 + d), the imbalance is X = Σ_edges (σ_i + σ_j) f_i f_j. Let Δ_e be X with the pair e
joined, less X with it parted. Neither Δ_e nor X without e depends on A_e, so

    Σ_e (A_e - p_e) Δ_e (X - A_e Δ_e) = X Σ_e (A_e - p_e) Δ_e - Σ_edges (1 - p_e) Δ_e²

has mean zero. The sum in its first term follows X - ⟨X⟩, and so the whole follows X².
"""

import numpy as np

from ingest.graph import Array, Graph
from ingest.models.blocks import Runs


def squared_imbalance(runs: Runs, graph: Graph) -> float:
    """Summed over the contrasts σ between the groups."""
    run_of = np.repeat(np.arange(len(runs.p)), np.diff(runs.starts))
    a, degrees, (i, j) = graph.adjacency, graph.strengths, graph.edge_list[0].T.astype(np.intp)
    fewer, f, more = (1 / np.sqrt(np.maximum(degrees + step, 1)) for step in (0, 1, 2))
    p, around, loss = runs.p[run_of[i], run_of[j]], a @ f, f - fewer

    def expected(x: Array) -> Array:
        """Σ_j p_ij x_j, over the other nodes."""
        between = runs.p @ np.add.reduceat(x, runs.starts[:-1])
        return between[run_of] - runs.p.diagonal()[run_of] * x

    own_joined, own_parted = f[i] * f[j] - loss[i] * f[j] - loss[j] * f[i], more[i] * more[j]
    partners, weighted, total = expected(np.ones(graph.n)), expected(more), 0.0
    for sigma in runs.contrasts[run_of].T:
        pull = sigma * around + a @ (sigma * f)  # the derivative of X in a node's f
        ends, lost, gained = sigma[i] + sigma[j], loss * pull, (more - f) * pull
        joined = ends * own_joined + lost[i] + lost[j]
        # Treat every pair as parted, then move the edges over.
        as_parted = p @ (ends * own_parted + gained[i] + gained[j])
        first = (1 - p) @ joined + as_parted - (sigma * more) @ weighted - gained @ partners
        total += (sigma * f) @ around * first - (1 - p) @ joined**2
    return float(total)
