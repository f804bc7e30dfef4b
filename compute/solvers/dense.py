"""A graph's whole spectrum, from one reduction of its matrix to tridiagonal form."""

import math

import numpy as np
import scipy
from scipy.sparse import csr_array

from compute.solvers.kernels import tridiagonal
from compute.solvers.kernels.reduction import Tridiagonal, tridiagonalize
from compute.solvers.retry import first_sound
from compute.solvers.scaling import rescaled
from compute.solvers.solution import Eigenpair, Energy, Solution, require_trace
from ingest.graph import Array, Graph

NARROW = 16  # a band up to this wide is quicker to solve than the dense matrix


def solve(graph: Graph, precision: str, edges: Array, with_eigenvalues: bool = False) -> Solution:
    """`edges` are the histogram's. An eigenvector that float32 leaves in doubt is redone."""

    def attempt(precision: str) -> Solution:
        spectrum = Spectrum(graph.adjacency, graph.strengths, precision)
        return spectrum.solution(edges, with_eigenvalues)

    return first_sound((precision, "float64"), attempt, lambda found: found.is_settled)


def banded_eigenvalues(adjacency: csr_array) -> Array | None:
    """In O(n²) time, if the nodes can be ordered so that every edge is short, as a path's can."""
    n = adjacency.shape[0]
    if adjacency.nnz > 2 * NARROW * n:
        return None
    place = np.argsort(scipy.sparse.csgraph.reverse_cuthill_mckee(adjacency, True))
    entries = adjacency.tocoo()
    i, j = place[entries.row], place[entries.col]
    if (width := np.max(i - j, initial=0)) > NARROW:
        return None
    band = np.zeros((width + 1, n))
    band[abs(i - j), np.minimum(i, j)] = entries.data
    return scipy.linalg.eigvals_banded(band, lower=True)


class Spectrum:
    """The spectra of a symmetric matrix A ≥ 0 and of Q = A - s sᵀ/Σs, where s holds A's row sums.

    The reduction T = Uᵀ A U starts from s, so that Uᵀ s = ±|s| e₁. Then

        Uᵀ Q U = T - (|s|²/Σs) e₁ e₁ᵀ,

    which differs from T in one entry, and one reduction serves both. An eigenvector's error is at
    most the matrix's over the gap to the next eigenvalue (Davis and Kahan, 1970).
    """

    def __init__(
        self,
        adjacency: csr_array,
        strengths: Array,
        precision: str,
        reduced: Tridiagonal | None = None,
    ) -> None:
        """An unweighted graph may come `reduced` already, by a device."""
        self._precision = precision
        self._digits = 9 if precision == "float32" else 14
        a, self._unit = rescaled(adjacency)
        self._strengths = strengths / self._unit
        self._reduction = reduced or tridiagonalize(
            a.indptr, a.indices, a.data, self._strengths, precision
        )
        d, e = self._reduction.d, self._reduction.e

        # NumPy sums in pairs. A dot product's rounding would outweigh the solver's.
        exact, found = float((a.data**2).sum()), float((d**2).sum() + 2 * (e**2).sum())
        require_trace(found, exact, len(d), precision)
        scale = math.sqrt(exact / found) if exact else 1.0  # takes out the rounding of the scale
        self._d, self._e = d * scale, e * scale

    def solution(self, edges: Array, with_eigenvalues: bool) -> Solution:
        return Solution(
            self._precision,
            self.extremes(),
            self.modularity(),
            Energy.exact(self.energy(), self._precision),
            self.histogram(edges),
            self.eigenvalues() if with_eigenvalues else None,
        )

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
        values = scipy.linalg.eigvalsh_tridiagonal(self._d, self._e, lapack_driver="sterf")
        return self._unit * values

    def histogram(self, edges: Array) -> Array:
        unit = max(self._unit, edges[-1] / 1e300)  # so that tiny weights make nothing overflow
        return np.diff(tridiagonal.count_below(self._d, self._e, edges / unit))

    def modularity(self) -> Eigenpair | None:
        """None for an edgeless graph, which has no modularity matrix."""
        s, n = self._strengths, len(self._d)
        if not s.any():
            return None
        d, digits = self._d.copy(), max(self._digits, 10)
        d[0] -= s @ s / s.sum()
        top, second = tridiagonal.eigenvalues(d, self._e, [n - 1, n - 2], digits)
        bound = tridiagonal.spectral_bound(self._d, self._e)
        if not tridiagonal.spectral_bound(d, self._e):
            return Eigenpair(0.0, np.zeros(n), 1.0)
        vector = self._reduction.restore(tridiagonal.unit_top_eigenvector(d, self._e, top, digits))
        error = max(float(np.finfo(self._precision).eps), 1e-12) * bound
        return Eigenpair(self._unit * float(top), vector, error / max(top - second, error))
