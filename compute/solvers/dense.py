"""Everything that one tridiagonal reduction tells about a graph's spectrum."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigvals_banded, eigvalsh_tridiagonal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from compute.solvers.kernels import tridiagonal
from compute.solvers.kernels.band import Array
from compute.solvers.kernels.reduction import tridiagonalize
from compute.solvers.scaling import rescaled

BINS = 63  # odd, so that the many zero eigenvalues of a sparse graph lie inside one bin
NARROW = 16  # a band up to this wide is quicker to solve than the dense matrix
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


def require_trace(found: float, exact: float, n: int, precision: str) -> None:
    """Σλ² is known exactly, as tr A², so it exposes a solver's failure.

    Rounding errors add up with n where they share a sign, as in a clique. float32 gets no such
    allowance, since a graph that needs it is better redone in float64.
    """
    roundings = 100 + (4 * n if precision == "float64" else 0)
    if not abs(found - exact) <= roundings * np.finfo(precision).eps * exact:
        raise np.linalg.LinAlgError(f"the solver gave Σλ² = {found}, not {exact}")


@dataclass(frozen=True)
class Eigenvalues:
    """A spectrum that is known in full, ascending. It answers as a `Spectrum` does."""

    precision: str
    values: Array

    def energy(self) -> float:
        return float(np.abs(self.values).sum())

    def extremes(self) -> tuple[float, float, float]:
        return float(self.values[-1]), float(self.values[-2]), float(self.values[0])

    def eigenvalues(self) -> Array:
        return self.values

    def histogram(self, reach: float) -> Array:
        return np.diff(np.searchsorted(self.values, bin_edges(reach)))


def banded(adjacency: csr_array) -> Eigenvalues | None:
    """In O(n²) time, if the nodes can be ordered so that every edge is short, as a path's can."""
    n = adjacency.shape[0]
    if adjacency.nnz > 2 * NARROW * n:
        return None
    place, entries = np.argsort(reverse_cuthill_mckee(adjacency, True)), adjacency.tocoo()
    i, j = place[entries.row], place[entries.col]
    if (width := np.max(i - j, initial=0)) > NARROW:
        return None
    band = np.zeros((width + 1, n))
    band[abs(i - j), np.minimum(i, j)] = entries.data
    return Eigenvalues("float64", eigvals_banded(band, lower=True))


class Spectrum:
    """The spectra of a symmetric matrix A ≥ 0 and of Q = A - s sᵀ/Σs, where s holds A's row sums.

    With s as the first basis vector, Q and A differ in one entry, so one reduction serves both.
    """

    def __init__(self, adjacency: csr_array, strengths: Array, precision: str) -> None:
        self.precision, self._rounding = precision, float(np.finfo(precision).eps)
        self._digits = 9 if precision == "float32" else 14
        a, self._unit = rescaled(adjacency)
        self._strengths = strengths / self._unit
        self._reduction = tridiagonalize(a.indptr, a.indices, a.data, self._strengths, precision)
        d, e = self._reduction.d, self._reduction.e

        # NumPy sums in pairs. A dot product's rounding would outweigh the solver's.
        exact, found = float(np.sum(a.data**2)), float(np.sum(d**2) + 2 * np.sum(e**2))
        require_trace(found, exact, len(d), precision)
        scale = math.sqrt(exact / found) if exact else 1.0  # takes out the rounding of the scale
        self._d, self._e = d * scale, e * scale

    def energy(self) -> float:
        return self._unit * tridiagonal.energy(self._d, self._e, self._digits)

    def extremes(self) -> tuple[float, float, float]:
        """λ1, λ2 and λmin, counting multiplicity."""
        n = len(self._d)
        first, second, least = self._unit * tridiagonal.eigenvalues(
            self._d, self._e, [n - 1, n - 2, 0], self._digits
        )
        return float(first), float(second), float(least)

    def eigenvalues(self) -> Array:
        return self._unit * eigvalsh_tridiagonal(self._d, self._e, lapack_driver="sterf")

    def histogram(self, reach: float) -> Array:
        edges = bin_edges(min(reach / self._unit, 1e300))
        return np.diff(tridiagonal.count_below(self._d, self._e, edges))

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
        return Mode(self._unit * float(top), vector, error / max(top - second, error))
