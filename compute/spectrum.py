"""Everything that one tridiagonal reduction tells about a graph's spectrum."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal
from scipy.sparse import csr_array

from compute.kernels import tridiagonal
from compute.kernels.band import Array
from compute.kernels.reduction import tridiagonalize

BINS = 63  # odd, so that the many zero eigenvalues of a sparse graph lie inside one bin
_UNIT_EDGES = np.linspace(-1, 1, BINS + 1)


@dataclass(frozen=True)
class Mode:
    """The top eigenpair of the modularity matrix, and a bound on the vector's rounding error."""

    value: float
    vector: Array
    doubt: float


def histogram_reach(k: float) -> float:
    """Histograms span ± this. It holds the bulk, and is irrational to keep ±1 off the bin edges."""
    return math.sqrt(2 * math.pi * (k + 1))


def bin_edges(reach: float) -> Array:
    return reach * _UNIT_EDGES


def require_trace(found: float, exact: float, precision: str) -> None:
    """Σλ² is known exactly, as tr A², so it exposes a solver's failure."""
    if not abs(found - exact) <= 100 * np.finfo(precision).eps * exact:
        raise np.linalg.LinAlgError(f"the solver gave Σλ² = {found}, not {exact}")


class Spectrum:
    """The spectra of a symmetric matrix A ≥ 0 and of Q = A - s sᵀ/Σs, where s holds A's row sums.

    With s as the first basis vector, Q and A differ in one entry, so one reduction serves both.
    """

    def __init__(self, adjacency: csr_array, strengths: Array, precision: str) -> None:
        self._strengths, self.precision = strengths, precision
        self._rounding = float(np.finfo(precision).eps)
        self._digits = 9 if precision == "float32" else 14
        # The kernels want entries near 1. Dividing by a power of two loses nothing.
        unit = 2.0 ** math.floor(math.log2(adjacency.data.max())) if adjacency.nnz else 1.0
        self._reduction = tridiagonalize(
            adjacency.indptr, adjacency.indices, adjacency.data / unit, strengths / unit, precision
        )
        d, e = unit * self._reduction.d, unit * self._reduction.e

        exact, found = float(adjacency.data @ adjacency.data), float(d @ d + 2 * e @ e)
        require_trace(found, exact, precision)
        scale = math.sqrt(exact / found) if exact else 1.0  # takes out the rounding of the scale
        self._d, self._e = d * scale, e * scale

    def energy(self) -> float:
        return tridiagonal.energy(self._d, self._e, self._digits)

    def extremes(self) -> tuple[float, float, float]:
        """λ1, λ2 and λmin, counting multiplicity."""
        n = len(self._d)
        first, second, least = tridiagonal.eigenvalues(
            self._d, self._e, [n - 1, n - 2, 0], self._digits
        )
        return float(first), float(second), float(least)

    def eigenvalues(self) -> Array:
        return eigvalsh_tridiagonal(self._d, self._e, lapack_driver="sterf")

    def histogram(self, reach: float) -> Array:
        return np.diff(tridiagonal.count_below(self._d, self._e, bin_edges(reach)))

    def modularity(self) -> Mode | None:
        """None for an edgeless graph, which has no modularity matrix."""
        s, n = self._strengths, len(self._d)
        if not s.any():
            return None
        d = self._d.copy()
        d[0] -= s @ s / s.sum()
        top, second = tridiagonal.eigenvalues(d, self._e, [n - 1, n - 2], digits=14)
        bound = tridiagonal.spectral_bound(self._d, self._e)
        if not tridiagonal.spectral_bound(d, self._e):
            return Mode(0.0, np.zeros(n), 1.0)
        vector = self._reduction.restore(tridiagonal.unit_top_eigenvector(d, self._e, top, 14))
        # The usual perturbation bound: the matrix's error over the gap.
        error = max(self._rounding, 1e-12) * bound
        return Mode(float(top), vector, error / max(top - second, error))
