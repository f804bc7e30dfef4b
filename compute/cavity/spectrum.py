"""The spectrum of the infinite graph, at real λ.

At a real λ the weights are w = λ - Σ g, and their law has no useful grid. Its characteristic
function φ(s) = ⟨exp(isw)⟩ does, and obeys Rodgers and Bray's equation:

    φ(s) = exp(iλs - kθ χ(s)),    χ(s) = 1 - ⟨exp(-isg)⟩ = ∫ √(s/t) J₁(2√(st)) φ(t) dt.

A small Gaussian term on the diagonal blurs the spectrum's atoms, and ends the integral.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import j0, j1, roots_legendre

from compute.cavity.base import Degrees, Resolution, fixed_point
from ingest.graph import Array

SIGMAS = 6  # of the blur, in the range of s


@dataclass(frozen=True)
class Solution:
    """At several λ, a row each."""

    degrees: Degrees
    s: Array
    ds: Array
    free: Array  # φ of a node with no branch
    chi: Array

    def phi(self, power: int) -> Array:
        return self.free * (
            np.exp(-self.chi[..., None] * self.degrees.means) @ self.degrees.biased(power)
        )

    def share_above(self) -> Array:
        """The phase of the Bethe free energy, ⟨log w⟩ - (k/2)⟨log(1 - g g′)⟩, over π."""
        terms = self.phi(0) + self.degrees.k / 2 * self.phi(1) * self.chi
        return 0.5 - terms.imag @ (self.ds / self.s) / np.pi

    def gain(self) -> Array:
        """The top eigenvalue of f → ⟨g′ f(g′)⟩, by which a path carries the groups' signal."""
        kernel, phi = j0(2 * np.sqrt(np.outer(self.s, self.s))), -1j * self.ds * self.phi(2)
        f = np.ones_like(phi)
        for _ in range(12):
            f = _times(f * phi, kernel)
            f /= abs(f[:, :1])
        # The operator is symmetric under the weights φ, so this quotient errs only at second order.
        return np.sum(f * phi * _times(f * phi, kernel), axis=1) / np.sum(f * phi * f, axis=1)


def solve(degrees: Degrees, lambdas: Array, blur: float, tolerance: float) -> Solution:
    # In u = √s the phase of the integrand turns at a rate of at most 2(1 + λ) √(last s).
    last = SIGMAS / blur
    u, du = _legendre(8 * int(last * (1 + abs(lambdas).max()) / 16 + 3))
    u, du = np.sqrt(last) * (u + 1) / 2, np.sqrt(last) * du / 2
    s, kernel = u * u, 2 * du[:, None] * j1(2 * np.outer(u, u)) * u
    free = np.exp(1j * lambdas[:, None] * s - (blur * s) ** 2 / 2)

    def solution(chi: Array) -> Solution:
        return Solution(degrees, s, 2 * u * du, free, np.maximum(chi.real, 0) + 1j * chi.imag)

    z = lambdas[:, None] + 1j * blur
    semicircle = 2 / (z + z * np.sqrt(1 - 4 * degrees.k / z**2))
    start = 1 - np.exp(-1j * s * semicircle)
    return solution(
        fixed_point(lambda chi: _times(solution(chi).phi(1), kernel), start, tolerance, 60)
    )


_legendre = lru_cache(roots_legendre)


def _times(rows: Array, kernel: Array) -> Array:
    real, imaginary = np.split(np.vstack([rows.real, rows.imag]) @ kernel, 2)
    return real + 1j * imaginary


def share_above(degrees: Degrees, edges: Array, resolution: Resolution) -> Array:
    """Of the eigenvalues, at some positive λ that are evenly spaced."""
    # Atoms away from 0 matter only in a very sparse graph.
    blur = resolution.blur * (edges[1] - edges[0]) / (2 + 10 / max(1 + degrees.k, 2))
    return solve(degrees, edges, blur, 1e-4).share_above()
