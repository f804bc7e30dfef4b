"""The slope d⟨E⟩/d(delta) and the resolvent controls of a graph with independent edges.

By Coulson's integral, toggling the pair ij changes the energy by (2/π) ∫ D_ij(y) dy, and ⟨E⟩ is
linear in each p_ij. A statistic h_ij that does not depend on A_ij gives the control
Σ (A_ij - p_ij) h_ij, whose mean is zero because edges are independent.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from compute.solvers.kernels.band import Array
from compute.solvers.kernels.toggles import dense_square, shifted_inverse, toggle_sums
from ingest.models.blocks import BlockModel

FLOAT32_CONDITION = 2e4  # of A² + y²; a worse matrix is inverted in float64


@dataclass(frozen=True)
class Rule:
    """Gauss-Legendre in u on (0, 1), with y/√k = scale · u²/(1 - u)^tail.

    Zero eigenvalues make the integrand logarithmic at y = 0, and u² crowds the nodes there.
    """

    order: int
    scale: float
    tail: float

    @cached_property
    def nodes_and_weights(self) -> tuple[Array, Array]:
        x, w = np.polynomial.legendre.leggauss(self.order)
        u = (x + 1) / 2
        nodes = self.scale * u**2 / (1 - u) ** self.tail
        return nodes, w / 2 * nodes * (2 / u + self.tail / (1 - u))

    def nearest(self, y: float) -> int:
        return int(np.abs(np.log(self.nodes_and_weights[0] / y)).argmin())


@dataclass(frozen=True)
class Resolvents:
    """One graph's slope, and each family of controls at every node of the rule."""

    slope: float  # from Σ dp_ij D_ij, where D_ij is log |det| with the edge less that without it
    toggle: Array  # h = D_ij, which follows the energy
    signed: Array  # h = ± D_ij, with the sign of dp_ij
    cavity: Array  # h = Re u_i · u_j without the edge, which follows the slope; u = G contrasts

    @classmethod
    def from_sums(cls, point: BlockModel, rule: Rule, sums: Array) -> Self:
        """`sums` has a row for each field, and a column for each node."""
        weights = _unit(point) * rule.nodes_and_weights[1]
        return cls(float(2 / math.pi * weights @ sums[0]), *sums[1:])


def _unit(point: BlockModel) -> float:
    return math.sqrt(max(point.k, 1))


def quadrature_nodes(point: BlockModel, rule: Rule) -> Array:
    """The values of y."""
    return _unit(point) * rule.nodes_and_weights[0]


def pair_sums(
    point: BlockModel, adjacency: csr_array, lambda_1: float, rule: Rule, precision: str
) -> Array:
    """What `Resolvents.from_sums` takes. On the CPU, by one Cholesky inverse a node."""
    runs, square, sums = point.runs, dense_square(adjacency), np.empty((4, rule.order))
    contrasts = np.repeat(runs.contrasts, np.diff(runs.starts), axis=0)
    for node, y in enumerate(quadrature_nodes(point, rule)):
        dtype = precision if (lambda_1 / y) ** 2 < FLOAT32_CONDITION else "float64"
        inverse = shifted_inverse(square, y, dtype)
        x = (inverse @ contrasts.astype(dtype)).astype(float)
        u = -(adjacency @ x + 1j * y * x)
        sums[:, node] = toggle_sums(adjacency.indptr, adjacency.indices, inverse, y, runs, u)
        del inverse  # so that two never exist at once
    return sums
