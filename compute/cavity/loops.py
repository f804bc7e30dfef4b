"""ΔE at n = ∞, as a sum over single cycles and paths, each node of which carries a tree.

An edge has probability (k + x σ σ′)/n. Along a path, a message steps from g to g′ = 1/(w + g), and

    (L_m f)(g) = ⟨(g g′)^(m/2) f(g′)⟩

carries a function of it one step. The sums over all lengths are then sums over the eigenvalues μ of
these operators. Those do not depend on x, so a whole curve costs no more than one point.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial import chebyshev

from compute.cavity.base import Degrees, Resolution
from compute.cavity.heights import cycle_sum, heights
from compute.cavity.trees import Trees, grow
from ingest.graph import Array

NEGLIGIBLE = 1e-4  # an x μ whose cube adds nothing


@dataclass(frozen=True)
class Expansion:
    """With X = x⟨θ²⟩, ΔE for two groups is

    linear X + square X² + Σ a cycle_sum(X t) + Σ (b X² + c X³)/(1 - X μ).
    """

    energy_per_node: float
    linear: float
    square: float
    a: Array
    t: Array
    b: Array
    c: Array
    mu: Array

    def delta_energy(self, x: float) -> float:
        poles = (self.b + self.c * x) @ (1 / (1 - x * self.mu))
        return float(
            self.linear * x + (self.square + poles.real) * x * x + self.a @ cycle_sum(x * self.t)
        )

    def slope(self, x: float) -> float:
        """In X."""
        r, t = 1 / (1 - x * self.mu), self.t
        poles = (2 * self.b + 3 * self.c * x) @ r + x * (self.b + self.c * x) @ (self.mu * r * r)
        cycles = x * self.a @ (t**3 / (1 - x * t))
        return float(self.linear + x * (2 * self.square + poles + cycles).real)


@lru_cache(maxsize=64)
def expansion(degrees: Degrees, resolution: Resolution) -> Expansion:
    k, reach = degrees.k, degrees.k * degrees.mean_square
    resolution = resolution.for_degree(k)
    energy, linear, square = k / np.sqrt(k + 1), 0.0, 0.0
    cycles, poles = [], []
    for y, dy in zip(*heights(k, reach, resolution.height_step), strict=True):
        trees = grow(degrees, y, resolution.weight_step, 1e-9 / dy / (1 + reach / (1 + y * y)))
        nodes, ends = (degrees.biased(power) @ trees.laws for power in (0, 1))
        edges = trees.edge_terms()
        # The Bethe free energy, less a term with the same tail, k/2y², and a known integral.
        bethe = nodes @ np.log(trees.w / y) - k / 2 * (mean_edge := ends @ edges @ ends)
        energy += dy * (bethe - k / (k + 1) * np.log1p((k + 1) / y**2) / 2)
        # The sampler makes up for the loops that it leaves out, which are mostly the hubs'.
        own_edge = degrees.biased(2) @ np.sum(trees.laws @ edges * trees.laws, axis=1)
        linear += dy * (mean_edge - own_edge) / 2

        chain = _Chain(trees, degrees.biased(2), resolution)
        cycles += [(dy * a, t) for a, t in chain.windings(reach)]
        if y < 0.3 and (bare := float(degrees.biased(2) @ np.exp(-degrees.means))) > 0.2:
            cycles += [(dy * a, t) for a, t in _bare_correction(trees, y, bare, resolution, reach)]
        ending, terms = chain.paths()
        square += dy * ending
        poles += [(dy * b, dy * c, mu) for b, c, mu in terms]
    a, t = map(np.concatenate, zip(*cycles, strict=True)) if cycles else (np.zeros(0),) * 2
    b, c, mu = map(np.concatenate, zip(*poles, strict=True))
    return Expansion(float(energy), linear, square, a, t, b, c, mu)


class _Chain:
    """The operators at one height, on Chebyshev series in log g."""

    def __init__(self, trees: Trees, shares: Array, resolution: Resolution) -> None:
        w = trees.w
        self.trees, self.shares, self.last = trees, shares, resolution.windings
        self.low, self.high = -np.log(w[-1] + 1 / w[0]), -np.log(w[0])
        size = int(resolution.message_nodes * (3 + self.high - self.low))
        nodes = chebyshev.chebpts1(size)
        self.to_series = np.linalg.inv(chebyshev.chebvander(nodes, size - 1))
        log_g = (self.low + self.high + (self.high - self.low) * nodes) / 2
        self.log_next = -np.log(np.exp(log_g)[:, None] + w)

        # For each g and w: ½ log(g g′). The rows are L_0, L_1, …, and then dL_m/dm at 0 and 2.
        half = (log_g[:, None] + self.log_next)[:, None] / 2
        powers = np.exp(np.arange(self.last + 3)[:, None] * half)
        factors = np.concatenate([powers, half * powers[:, [0, 2]]], axis=1) * (shares @ trees.laws)
        operators = self.to_series @ (factors @ self._basis(self.log_next)).swapaxes(0, 1)
        # At a low height a bare node only reflects log g, so each term of the series adds 1 to a
        # trace. For tr L_m - tr L_(m+2) to keep its value of 1, L_(m+2) must have one term less.
        sizes = [max(size - m // 2, 1) for m in (*range(self.last + 3), 0, 2)]
        *self.L, self.dL0, self.dL2 = (x[:n, :n] for x, n in zip(operators, sizes, strict=True))

    def _basis(self, log_g: Array) -> Array:
        scaled = (2 * log_g - self.low - self.high) / (self.high - self.low)
        return chebyshev.chebvander(scaled, len(self.to_series) - 1)

    def windings(self, reach: float) -> list[tuple[Array, Array]]:
        """A cycle's determinant is Λ(1 - (-i)ˡ/Λ)², and this is the second factor's logarithm.

        Its m-th term has ⟨Λ⁻ᵐ⟩ = tr L_mˡ - (-1)ˡ tr L_(m+2)ˡ.
        """
        spectra = [np.zeros(0)] * len(self.L)
        for m in range(1, len(self.L)):
            mu = np.linalg.eigvals(self.L[m])
            spectra[m] = mu[reach * abs(mu) > NEGLIGIBLE]
            if not len(spectra[m]):
                break
        return [
            (np.full(len(mu), -sign * weight / m), sign * (-1j) ** m * mu)
            for m, weight in enumerate(_extrapolation(self.last), 1)
            for sign, mu in ((1, spectra[m]), (-1, spectra[m + 2]))
        ]

    def paths(self) -> tuple[float, list[tuple[Array, Array, Array]]]:
        """The cycles' log Λ, and the open paths: a term in X², and the poles' b, c and μ.

        L_0 keeps a constant, so each has a pole at X = 1. These cancel, and are left out.
        """
        rest, constant = self.L[0][1:, 1:], np.eye(len(self.L[0]), 1)
        stationary = np.append(1, np.linalg.solve(np.eye(len(rest)) - rest.T, self.L[0][0, 1:]))
        decaying = self.L[0] - constant * stationary
        # For each θ: h(g) = ⟨log(w + g)⟩ ends a path, and r f = ⟨f(1/w)⟩ starts it.
        h = -self.to_series @ self.log_next @ self.trees.laws.T
        h -= constant * (stationary @ h)
        r = self.trees.laws @ self._basis(-np.log(self.trees.w))
        mu, (ends, log_growth) = _residues(decaying, h * self.shares @ r, self.dL0)
        nu, (shrinking,) = _residues(self.L[2], self.dL2)
        terms = [
            (-mu * ends / 2, -(mu**2) * log_growth / 2, mu),
            (0 * nu, -(nu**2) * shrinking / 2, -nu),
        ]
        return float(self.shares @ r @ h @ self.shares / 2), terms


def _bare_correction(
    trees: Trees, y: float, share: float, resolution: Resolution, reach: float
) -> list[tuple[Array, Array]]:
    """The series resolves cycles of nodes with no branch worst, and those are known exactly.

    So take out what it gives for them, and put in their Λ = (y/2 + √(y²/4 + 1))ˡ.
    """
    bare = Trees(trees.w, share * np.isclose(trees.w, y, atol=0)[None])
    found = _Chain(bare, np.ones(1), resolution).windings(reach)
    m = np.arange(1, resolution.windings + 1)
    exact = -_extrapolation(resolution.windings) / m, share * (-2j / (y + np.sqrt(y * y + 4))) ** m
    return [exact, *((-a, t) for a, t in found)]


def _residues(operator: Array, *others: Array) -> tuple[Array, list[Array]]:
    """The eigenvalues μ, and for each other M the weights in tr f(operator) M = Σ weight f(μ)."""
    mu, vectors = np.linalg.eig(operator)
    return mu, [np.linalg.solve(vectors, each @ vectors).diagonal() for each in others]


@lru_cache
def _extrapolation(last: int) -> Array:
    """Weights on the terms up to m = last that give Richardson's limit of their sum.

    A cycle with a zero mode makes them fall only as 1/m², with a period of 4.
    """
    ends = np.arange(last - 12, last + 1, 4)
    mix = np.linalg.inv(np.vander(1 / (ends + 1.0), increasing=True))[0]
    return mix @ (np.arange(1, last + 1) <= ends[:, None])
