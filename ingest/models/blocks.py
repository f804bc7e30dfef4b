"""Models with independent edges, where p_ij = θ_i θ_j P_ab for a node of group a and one of b.

P is linear in delta. That, and independence, is all that the precise estimator needs.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ingest.graph import Array, Graph
from ingest.jit import jit
from ingest.models.base import Planted
from ingest.models.limits import LocalLimit, NoTheoryError
from ingest.spelling import spell
from store.errors import InputError

ROUNDING = 1e-12  # a probability this near 0 or 1 is taken for it, so a range's ends are valid


class Runs(NamedTuple):
    """The nodes cut into runs that are alike, with each pair of runs' p_ij and its derivative."""

    starts: Array  # and n last
    p: Array
    dp: Array
    contrasts: Array  # a row a run: q - 1 vectors that tell the groups apart, ±1 for two groups


@dataclass(frozen=True, eq=False)
class BlockModel(Planted):
    """By default k_aa/n inside the groups and k_ab/n between them, with delta = k_aa - k_ab."""

    def __post_init__(self) -> None:
        super().__post_init__()
        most = 1 / self._unit_probabilities.max()
        if not 0 < self.k <= most * (1 + ROUNDING):
            raise InputError(
                f"k = {spell(self.k)} is out of range. For n = {self.n}, use a mean degree above 0 "
                f"and at most {most:.10g}."
            )
        start, rise = self.k * self._unit_probabilities, self.probabilities[1]
        if ((p := start + self.delta * rise) < -ROUNDING * start).any() or p.max() > 1 + ROUNDING:
            ends = np.sort([-start[rise != 0], 1 - start[rise != 0]] / rise[rise != 0], axis=0)
            low, high, h = ends[0].max(), ends[1].min(), self.inside_share
            raise InputError(
                f"delta = {spell(self.delta)} puts an edge probability outside [0, 1]. For n = "
                f"{self.n} and k = {spell(self.k)}, use delta from {low:.10g} to {high:.10g}"
                + (f", which is k_ab from {self._k_ab(high)} to {self._k_ab(low)}." if h else ".")
            )

    def _k_ab(self, delta: float) -> str:
        return f"{round(self.k - (self.inside_share or 0) * delta, 9) + 0:.10g}"

    @property
    def direction(self) -> Array:
        """The derivative of n P in delta. It leaves the mean degree as it is."""
        return np.eye(len(self.group_sizes)) - (self.inside_share or 0)

    @property
    def theta(self) -> Array | None:
        """Each node's propensity, with a mean of 1 in each group. None if all are 1."""
        return None

    @cached_property
    def _square_sums(self) -> Array:
        """Σθ² of each group."""
        theta = self.theta
        return self.group_sizes if theta is None else np.bincount(self.labels, theta**2)

    @cached_property
    def _unit_probabilities(self) -> Array:
        """P for k = 1. Inside it is raised to make up for the loops that are left out."""
        pairs = self.group_sizes.astype(float) ** 2
        return (1 + np.diag(self._square_sums / (pairs - self._square_sums))) / self.n

    @cached_property
    def probabilities(self) -> tuple[Array, Array]:
        """P, and its derivative in delta."""
        p = (self.k + self.delta * self.direction) * self._unit_probabilities
        p[p < ROUNDING * self.k * self._unit_probabilities], p[p > 1 - ROUNDING] = 0, 1
        return p, self.direction * self._unit_probabilities

    @property
    def run_starts(self) -> Array:
        starts, theta = np.cumsum([0, *self.group_sizes]), self.theta
        return starts if theta is None else np.union1d(starts, np.flatnonzero(np.diff(theta)) + 1)

    @property
    def runs(self) -> Runs:
        return _runs(self)

    @property
    def columns(self) -> dict[str, Any]:
        return super().columns | {"kesten_stigum": _kesten_stigum(self.at(0.0))}

    def local_limit(self) -> LocalLimit:
        if np.ptp(self.group_sizes) > 1:
            raise NoTheoryError("it needs groups of equal size")
        if self.inside_share is None:
            raise NoTheoryError("it needs k and delta, in place of a matrix")
        return LocalLimit(self.k, len(self.group_sizes))

    def sample(self, rng: np.random.Generator) -> Graph:
        mean = self.n * self.k / 2
        edges = np.empty((int(mean + 12 * math.sqrt(mean)) + 50, 2), np.int32)
        count = _draw(rng, self.probabilities[0], *_bands(self), edges)
        return Graph.from_edges(self.n, edges[:count], self.labels)


@lru_cache(maxsize=1)
def _runs(point: BlockModel) -> Runs:
    starts, theta, q = point.run_starts, point.theta, len(point.group_sizes)
    group = point.labels[starts[:-1]]
    weights = np.ones(len(group)) if theta is None else theta[starts[:-1]]
    p, dp = (np.outer(weights, weights) * each[group][:, group] for each in point.probabilities)
    dp[p > 1] = 0
    # Helmert's contrasts. Their products make q δ_ab - 1, which is the shape of dp.
    a, b = np.ogrid[:q, 1:q]
    helmert = ((a < b) - b * (a == b)) * np.sqrt(q / (b * (b + 1)))
    return Runs(starts, np.minimum(p, 1), dp, weights[:, None] * helmert[group])


@lru_cache(maxsize=256)
def _kesten_stigum(point: BlockModel) -> float | None:
    """The delta at which ν2² = ν1, for the top eigenvalues ν of the mean branching matrix."""
    root, direction = np.sqrt(point._square_sums / point.n), point.direction

    def detectable(delta: float) -> bool:
        nu = np.sort(abs(np.linalg.eigvalsh((point.k + delta * direction) * np.outer(root, root))))
        return bool(nu[-2] ** 2 > nu[-1])

    high = next((2.0**power for power in range(-20, 21) if detectable(2.0**power)), None)
    if high is None:
        return None
    low = 0.0
    for _ in range(48):
        middle = (low + high) / 2
        low, high = (low, middle) if detectable(middle) else (middle, high)
    return float(f"{high:.12g}")


@lru_cache(maxsize=1)
def _bands(point: BlockModel) -> tuple[Array, Array, Array, Array | None, Array | None]:
    """Sort the nodes into bands: of one group, and with θ within a factor of 2 of each other.

    Gives the bands' starts, groups and largest θ, and then the sorted nodes and their θ.
    """
    if (theta := point.theta) is None:
        sizes = point.group_sizes
        return np.cumsum([0, *sizes]), np.arange(len(sizes)), np.ones(len(sizes)), None, None
    octave = np.frexp(np.maximum(theta, 2.0**-20))[1]
    band = 64 * point.labels + octave - octave.min()
    order = np.argsort(band, kind="stable").astype(np.int32)
    starts = np.flatnonzero(np.diff(band[order], prepend=-1))
    tops = np.maximum.reduceat(theta[order], starts)
    return np.append(starts, point.n), band[order][starts] // 64, tops, order, theta[order]


@jit()
def _draw(
    rng: np.random.Generator,
    probabilities: Array,
    starts: Array,
    groups: Array,
    tops: Array,
    order: Array | None,
    theta: Array | None,
    edges: Array,
) -> int:
    """Fill `edges` in O(nodes + edges), and give their number.

    Number the pairs between two bands row by row. At the bands' largest probability, the gaps
    between candidates are geometric. Each is then kept with its share of that probability.
    The order of the draws is what a seed means: it must never change.
    """
    count = 0
    for a in range(len(groups)):
        for b in range(a + 1):
            unit = probabilities[groups[a], groups[b]]
            top = min(tops[a] * tops[b] * unit, 1.0)
            scale, width = 1 / np.log1p(-top), starts[b + 1] - starts[b]
            i, j = starts[a], -1
            while top > 0:
                j += 1 + int(min(np.log(1 - rng.random()) * scale, 4e18))
                if a == b:
                    while i < starts[a + 1] and j >= i - starts[a]:
                        i, j = i + 1, j - (i - starts[a])
                else:
                    rows = np.int64(np.uint64(j) // np.uint64(width))
                    i, j = i + rows, j - rows * width
                if i >= starts[a + 1]:
                    break
                one, two = i, starts[b] + j
                if theta is not None and order is not None:
                    p = theta[one] * theta[two] * unit
                    if p < top and rng.random() * top >= p:
                        continue
                    one, two = order[one], order[two]
                if count == len(edges):
                    raise OverflowError("a graph had twelve standard deviations too many edges")
                edges[count, 0], edges[count, 1] = one, two
                count += 1
    return count
