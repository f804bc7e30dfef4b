"""What every solver gives: dense, sparse, or on a device."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ingest.graph import Array

ENERGY_BIAS = {"float32": 1e-7, "float64": 1e-11}  # relative to the energy
BINS = 63  # odd, so that the many zero eigenvalues of a sparse graph lie inside one bin
_UNIT_EDGES = np.linspace(-1, 1, BINS + 1)


@dataclass(frozen=True)
class Eigenpair:
    """`error_bound` is on the unit vector, and is 1 where the eigenvalue repeats."""

    value: float
    vector: Array
    error_bound: float

    @property
    def is_determined(self) -> bool:
        return self.error_bound <= 1e-3


@dataclass(frozen=True)
class Energy:
    """`error` is half a 95% interval. `bias` is the part of it that averaging would not remove."""

    value: float
    error: float
    bias: float
    method: str

    @classmethod
    def exact(cls, value: float, precision: str = "float64") -> Self:
        bias = ENERGY_BIAS[precision] * value
        return cls(value, 10 * bias, bias, "exact")


@dataclass(frozen=True)
class Solution:
    """One graph's spectrum, as far as it was asked for."""

    precision: str
    extremes: tuple[float, float, float]  # λ1, λ2 and λmin, counting multiplicity
    modularity: Eigenpair | None  # the top one of Q = A - s sᵀ/Σs; an edgeless graph has no Q
    energy: Energy | None = None
    histogram: Array | None = None  # the counts between `bin_edges`
    eigenvalues: Array | None = None  # ascending
    pair_sums: Array | None = None  # what `Resolvents` are made from

    @classmethod
    def from_eigenvalues(
        cls, precision: str, values: Array, modularity: Eigenpair | None, edges: Array
    ) -> Self:
        extremes = float(values[-1]), float(values[-2]), float(values[0])
        energy = Energy.exact(float(np.abs(values).sum()), precision)
        histogram = np.diff(np.searchsorted(values, edges))
        return cls(precision, extremes, modularity, energy, histogram, values)

    @property
    def is_settled(self) -> bool:
        """False where float32 leaves the modularity eigenvector in doubt."""
        return self.precision == "float64" or not self.modularity or self.modularity.is_determined

    @property
    def vector(self) -> Array | None:
        """The modularity eigenvector, if it is unique up to its sign."""
        return self.modularity.vector if self.modularity and self.modularity.is_determined else None


def bin_edges(mean_strength: float) -> Array:
    """They span the bulk. Their reach is irrational, to keep ±1 off every edge."""
    return math.sqrt(2 * math.pi * (mean_strength + 1)) * _UNIT_EDGES


def require_trace(found: float, exact: float, n: int, precision: str) -> None:
    """Σλ² is known exactly, as tr A², so it exposes a solver's failure.

    Rounding errors add up with n where they share a sign, as in a clique. float32 gets no such
    allowance, since a graph that needs it is better redone in float64.
    """
    roundings = 100 + (4 * n if precision == "float64" else 0)
    if not abs(found - exact) <= roundings * np.finfo(precision).eps * exact:
        raise np.linalg.LinAlgError(f"the solver gave Σλ² = {found}, not {exact}")
