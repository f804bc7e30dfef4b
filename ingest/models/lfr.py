"""The benchmark of Lancichinetti, Fortunato and Radicchi (2008): power-law degrees and sizes."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ingest.graph import Array, Graph
from ingest.models.base import Planted, statement
from ingest.models.parameters import parameter
from ingest.models.stubs import shuffled
from ingest.models.wiring import assign, wire
from ingest.spelling import spell
from store.errors import InputError

MOST_NODES = 10**8
CLOSE = 0.003  # of the edges. Another draw is made where the groups could not hold their edges
DRAWS, TRIALS = 12, 3
TRIAL_GROUPS = 30  # of the largest size, which a trial graph has room for


@dataclass(frozen=True, eq=False)
class LFR(Planted):
    """A simple graph in which a share mu of each node's edges leave its group. mu is its delta."""

    name = "lfr"
    axes = ("mu",)
    needs_n = True

    delta: float = parameter("real", "The share of each node's edges that leave its group.")
    k_max: int = parameter("whole", "The largest degree (50).", 50, above=0, most=MOST_NODES)
    gamma: float = parameter("real", "The power law's exponent.", 2.0, above=-10, most=100)
    beta: float = parameter("real", "The exponent of the sizes (1).", 1.0, above=-10, most=100)
    min_size: int = parameter("whole", "The smallest group (20).", 20, above=1, most=MOST_NODES)
    max_size: int = parameter("whole", "The largest group (100).", 100, above=1, most=MOST_NODES)
    stated: float | None = None  # the mu that the user takes for a baseline

    @classmethod
    def delta_from(cls, axis: str, k: Decimal, value: Decimal) -> float:
        return float(value)

    def check_sizes(self) -> None:
        n, mu, low, high = self.n, self.delta, self.min_size, self.max_size
        if not 0 <= mu <= 1:
            raise InputError(f"mu = {spell(mu)} is out of range. Use a share from 0 to 1.")
        if not low <= high <= n // 2 or n > MOST_NODES or math.ceil(n / high) > n // low:
            raise InputError(
                f"n = {n} cannot be cut into groups of min_size = {low} to max_size = {high}. Use "
                f"min_size ≤ max_size ≤ n/2, with room between them, and n up to {MOST_NODES}."
            )
        if not self.k_max < n - 1 or mu * self.k_max > (n - high) / 2:
            raise InputError(
                f"With n = {n} there are too few nodes for a degree of k_max = {self.k_max}. "
                f"Use k_max up to {int(min(n - 2, (n - high) / (2 * mu or 1e-9)))}, or a larger n."
            )
        least = _mean(_power_law(self.gamma, 1, self.k_max))
        if not least <= self.k <= self.k_max:
            raise InputError(
                f"No power law with gamma = {spell(self.gamma)} and k_max = {self.k_max} has the "
                f"mean k = {spell(self.k)}. Use k from {math.ceil(least * 100) / 100:g} to k_max."
            )
        if (1 - mu) * self.k_max > math.sqrt(low) and not _can_be_wired(self):
            raise InputError(
                f"At mu = {spell(mu)}, groups of {low} to {high} nodes are too small for the edges "
                f"that must stay inside them, up to {math.ceil((1 - mu) * self.k_max)} a node. "
                "Raise min_size and max_size, or lower k and k_max."
            )

    @cached_property
    def _degree_law(self) -> Array:
        """The least degree takes only the part of its weight that makes the mean k."""
        values, law = np.arange(self.k_max + 1), _power_law(self.gamma, 1, self.k_max)
        excess = np.cumsum((law * (values - self.k))[::-1])[::-1]  # from each degree up
        if not (short := np.flatnonzero(excess[1:] < 0)).size:
            return law if self.k < self.k_max else (values == self.k_max).astype(float)
        least = short[-1] + 1
        law[:least], law[least] = 0, excess[least + 1] / (self.k - least)
        return law / law.sum()

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.parameters() if name != "delta"}

    @property
    def baseline(self) -> Self | None:
        return None if self.stated is None else self.at(self.stated)

    @property
    def records(self) -> dict[str, pa.Table]:
        return statement(self.curve, self.stated)

    @cached_property
    def groups(self) -> int:
        return max(round(self.n / _mean(_power_law(self.beta, self.min_size, self.max_size))), 2)

    @property
    def inside_share(self) -> None:
        return None

    @property
    def sampling_seconds(self) -> float:
        return 1e-7 * self.n * self.k

    def sample(self, rng: np.random.Generator) -> Graph:
        _, edges, labels = self._draw(rng, self.n)
        return Graph.from_edges(self.n, edges, labels)

    def _draw(self, rng: np.random.Generator, n: int) -> tuple[float, Array, Array]:
        """The share of edges astray, the edges and the labels: of a close draw, or the best."""
        draws: list[tuple[float, Array, Array]] = []
        for _ in range(DRAWS):
            degrees = _stratified(rng, self._degree_law, n)  # ascending
            sizes = np.sort(self._sizes(rng, n))[::-1].copy()
            needs = np.ceil((1 - self.delta) * degrees - 1e-9).astype(np.int32)
            degrees, labels = (
                degrees[assign(rng, needs, sizes)],
                np.repeat(range(len(sizes)), sizes),
            )
            if self.delta == 0:
                _make_even(degrees, sizes, self.k_max)
            edges = wire(rng, degrees, sizes, self.delta)
            outside = np.count_nonzero(labels[edges[:, 0]] != labels[edges[:, 1]])
            lost = degrees.sum() // 2 - len(edges)
            miss = (abs(outside - self.delta * len(edges)) + lost - 1) / max(len(edges), 1)
            draws = [min([*draws, (miss, edges, labels)], key=lambda draw: draw[0])]
            if miss <= CLOSE:
                break
        return draws[0]

    def _sizes(self, rng: np.random.Generator, n: int) -> Array:
        """Random nodes are added to or taken from the groups with room, until they add up to n."""
        low, high = self.min_size, self.max_size
        law = _power_law(self.beta, low, high)
        count = int(np.clip(n / _mean(law) + rng.random(), math.ceil(n / high), n // low))
        sizes = _stratified(rng, law, count)
        lack = n - sizes.sum()
        room = np.repeat(
            np.arange(count, dtype=np.int32), high - sizes if lack > 0 else sizes - low
        )
        return sizes + np.sign(lack) * np.bincount(
            shuffled(rng, room)[: abs(lack)], minlength=count
        )


@lru_cache(maxsize=1024)
def _can_be_wired(point: LFR) -> bool:
    """No simple formula says when hubs fit their groups, so fixed small graphs are tried."""
    n = min(point.n, max(TRIAL_GROUPS * point.max_size, 4 * point.k_max))
    return all(point._draw(np.random.default_rng(seed), n)[0] <= CLOSE for seed in range(TRIALS))


def _make_even(degrees: Array, sizes: Array, most: int) -> None:
    """With no mixing, a group's stubs must pair up. The odd ones gain or lose a stub in turn."""
    odd = (own for own in np.split(degrees, sizes.cumsum()[:-1]) if own.sum() % 2)
    for turn, own in enumerate(odd):
        if turn % 2 and own.min() < min(most, len(own) - 1):
            own[own.argmin()] += 1
        else:
            own[own.argmax()] -= 1


def _power_law(exponent: float, low: int, high: int) -> Array:
    """The chance of each value from 0."""
    law = np.append(np.zeros(low), (np.arange(low, high + 1) / low) ** -exponent)
    return law / law.sum()


def _mean(law: Array) -> float:
    return float(law @ np.arange(len(law)))


def _stratified(rng: np.random.Generator, law: Array, count: int) -> Array:
    """One draw from each of `count` equal slices of the law, so that their mean is all but its."""
    cumulative = law.cumsum()
    slices = (np.arange(count) + rng.random(count)) / count
    return np.searchsorted(cumulative, slices * cumulative[-1], "right").astype(np.int32)
