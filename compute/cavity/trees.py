"""The Poisson tree behind a node, as seen from the height y.

Eliminating a tree from det(iy - A) leaves its root a weight w = y + Σ g, summed over its branches.
Each branch sends g = 1/w from a tree of its own, which fixes the law of w.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from compute.cavity.base import Degrees, fixed_point
from ingest.graph import Array

STENCIL = 8


@dataclass(frozen=True)
class Trees:
    """Laws of w as signed weights: ⟨f(w)⟩ = law @ f(w) for any smooth f."""

    w: Array
    laws: Array  # a row for each θ

    def edge_terms(self) -> Array:
        """log(1 + g g′), which is what an edge between two trees adds."""
        return np.log1p(1 / np.outer(self.w, self.w))


def grow(degrees: Degrees, y: float, step: float, tolerance: float) -> Trees:
    most = degrees.most
    size = int(np.log1p(most / y**2) / step) + 2 * STENCIL
    w = y * np.exp(step * (np.arange(size) - STENCIL // 2))

    def spread(values: Array) -> tuple[Array, Array]:
        return _stencils(np.log(values / w[0]) / step, size)

    # Row (i, l), column j: a branch of weight w[j] takes the root from w[i] to w[l].
    places, weights = spread(w + 1 / w[:, None])
    places += size * np.arange(size)[:, None]
    starts = size * STENCIL * np.arange(size + 1)
    branch = csr_array((weights.ravel(), places.ravel(), starts), (size, size * size)).T

    d = np.arange(most + 1)
    means = degrees.means[:, None]
    poisson = np.exp(d * np.log(means) - means - gammaln(d + 1))
    poisson /= poisson.sum(axis=1, keepdims=True)

    def by_degree(law: Array) -> Array:
        """The root's law with 0, 1, 2… branches, by repeated doubling."""
        add, laws = (branch @ law).reshape(size, size), np.eye(1, size, STENCIL // 2)
        while len(laws) <= most:
            laws = np.vstack([laws, laws[: most + 1 - len(laws)] @ add])
            add = add @ add if len(laws) <= most else add
        return laws

    start, (places, weights) = (
        np.zeros(size),
        spread(np.array(y / 2 + np.sqrt(y * y / 4 + degrees.k))),
    )
    start[places] = weights
    at_an_end = degrees.biased(1) @ poisson
    law = fixed_point(lambda law: at_an_end @ by_degree(law / law.sum()), start, tolerance)
    laws = poisson @ by_degree(law / law.sum())
    # At large k most of the grid is only passed through.
    used = np.flatnonzero(abs(laws).max(axis=0) > 1e-13)
    kept = slice(used[0], used[-1] + 1)
    return Trees(w[kept], laws[:, kept] / laws[:, kept].sum(axis=1, keepdims=True))


def _stencils(positions: Array, size: int) -> tuple[Array, Array]:
    """Lagrange's weights on the grid points around each position."""
    positions = np.minimum(positions, size - 0.5)
    first = np.clip(positions.astype(int) - (STENCIL // 2 - 1), 0, size - STENCIL)
    nodes = np.arange(STENCIL)
    gaps = (positions - first)[..., None] - nodes
    gaps[gaps == 0] = 1e-100
    scales = np.prod(nodes[:, None] - nodes + np.eye(STENCIL), axis=1)
    return first[..., None] + nodes, gaps.prod(axis=-1, keepdims=True) / (gaps * scales)
