"""The slope d⟨E⟩/d(delta) and the resolvent controls of a planted-partition graph.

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

from compute.kernels.band import Array
from compute.kernels.toggles import dense_square, shifted_inverse, toggle_sums
from ingest.models.ppm import PlantedPartition

FLOAT32_CONDITION = 2e4  # of A² + y²; a worse matrix is inverted in float64


@dataclass(frozen=True)
class Rule:
    """Gauss-Legendre in u on (0, 1), with y/√k = scale · u²/(1 - u)^tail.

    Zero eigenvalues make the integrand logarithmic at y = 0, and u² crowds the nodes there.
    """

    nodes: int
    scale: float
    tail: float

    @cached_property
    def heights_and_weights(self) -> tuple[Array, Array]:
        x, w = np.polynomial.legendre.leggauss(self.nodes)
        u = (x + 1) / 2
        heights = self.scale * u**2 / (1 - u) ** self.tail
        return heights, w / 2 * heights * (2 / u + self.tail / (1 - u))

    def nearest(self, height: float) -> int:
        return int(np.abs(np.log(self.heights_and_weights[0] / height)).argmin())


@dataclass(frozen=True)
class Resolvents:
    """One graph's slope, and each family of controls at every node of the rule."""

    slope: float
    toggle: Array  # h = D_ij, which follows the energy
    signed: Array  # h = ± D_ij for inside and outside pairs
    cavity: Array  # h = Re (G s)_i (G s)_j without the edge, which follows the slope

    @classmethod
    def from_sums(cls, point: PlantedPartition, rule: Rule, sums: Array) -> Self:
        """`sums` is indexed by [toggle, cavity][node][absent, edge][inside, outside]."""
        toggles, cavities = sums
        weights = _unit(point) * rule.heights_and_weights[1]
        p = np.array([point.p_aa, point.p_ab])
        centred = np.array([-p, 1 - p])  # A_ij - p_ij
        dp = np.array([1 / (point.n - 2), -1 / point.n]) / 2  # dp_ij/d(delta)
        return cls(
            slope=float(2 / math.pi * weights @ (toggles * dp).sum(axis=(1, 2))),
            toggle=(toggles * centred).sum(axis=(1, 2)),
            signed=(toggles * centred * [1, -1]).sum(axis=(1, 2)),
            cavity=(cavities * centred).sum(axis=(1, 2)),
        )


def _unit(point: PlantedPartition) -> float:
    return math.sqrt(max(point.k, 1))


def heights(point: PlantedPartition, rule: Rule) -> Array:
    """The values of y."""
    return _unit(point) * rule.heights_and_weights[0]


def resolvents(
    point: PlantedPartition, adjacency: csr_array, lambda_1: float, rule: Rule, precision: str
) -> Resolvents:
    """On the CPU, by one Cholesky inverse a node."""
    half = point.n // 2
    signs = np.repeat([1.0, -1.0], half)
    square = dense_square(adjacency)
    sums = np.empty((2, rule.nodes, 2, 2))
    for node, y in enumerate(heights(point, rule)):
        dtype = precision if (lambda_1 / y) ** 2 < FLOAT32_CONDITION else "float64"
        inverse = shifted_inverse(square, y, dtype)
        x = (inverse @ signs.astype(dtype)).astype(float)
        u = -(adjacency @ x + 1j * y * x)
        sums[:, node] = toggle_sums(adjacency.indptr, adjacency.indices, inverse, y, half, u)
        del inverse  # so that two never exist at once
    return Resolvents.from_sums(point, rule, sums)
