"""The slope d⟨E⟩/d(delta) and the resolvent controls of a graph with independent edges.

By Coulson's integral, toggling the pair ij changes the energy by (2/π) ∫ D_ij(y) dy, and ⟨E⟩ is
linear in each p_ij. A statistic h_ij that does not depend on A_ij gives the control
Σ (A_ij - p_ij) h_ij, whose mean is zero because edges are independent.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from compute.controls.rules import Nodes
from compute.solvers.kernels.inverse import negated_inverse, tiled_square
from compute.solvers.kernels.lanes import WIDTH
from compute.solvers.kernels.toggles import toggle_sums
from ingest.graph import Array
from ingest.models.blocks import Runs

FLOAT32_CONDITION = 2e4  # of A² + y²


@dataclass(frozen=True)
class Resolvents:
    """One graph's slope, and each family of controls at every node of the rule."""

    slope: float  # from Σ dp_ij D_ij, where D_ij is log |det| with the edge less that without it
    toggle: Array  # h = D_ij, which follows the energy
    signed: Array  # h = ± D_ij, with the sign of dp_ij
    cavity: Array  # h = Re u_i · u_j without the edge, which follows the slope; u = G contrasts

    @classmethod
    def from_sums(cls, nodes: Nodes, sums: Array) -> Self:
        """`sums` has a row for each field, and a column for each node."""
        return cls(float(nodes.weights @ sums[0]), *sums[1:])


def inverse_precision(precision: str, lambda_1: float, y: float) -> str:
    return precision if (lambda_1 / y) ** 2 < FLOAT32_CONDITION else "float64"


def pair_sums(
    runs: Runs, adjacency: csr_array, lambda_1: float, nodes: Nodes, precision: str
) -> Array:
    """What `Resolvents.from_sums` takes. On the CPU, by one inverse a node."""
    n, square, sums = adjacency.shape[0], tiled_square(adjacency), np.empty((4, len(nodes.y)))
    contrasts = np.repeat(runs.contrasts, np.diff(runs.starts), axis=0)
    for node, y in enumerate(nodes.y):
        dtype = inverse_precision(precision, lambda_1, y)
        inverse = negated_inverse(square, y, dtype)
        panels = inverse.reshape(len(inverse), -1, WIDTH)[:, :n]
        x = (panels.mT @ contrasts.astype(dtype)).reshape(-1, contrasts.shape[1])[:n].astype(float)
        u = adjacency @ x + 1j * y * x
        sums[:, node] = toggle_sums(adjacency.indptr, adjacency.indices, inverse, y, runs, u)
        del inverse, panels  # so that two never exist at once
    return sums
