"""Radicchi's scale-free case: strengths c_in·s inside and c_out·s outside, s from a power law."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from ingest.graph import Graph
from ingest.jit import jit
from ingest.models.parameters import parameter
from ingest.models.stubs import StubModel, shuffled
from ingest.spelling import spell
from store.errors import InputError

MOST_NODES = 10**8
SWEEPS = 20  # each at least halves the chain's distance from equilibrium, for any gamma above 1


@dataclass(frozen=True, eq=False)
class PowerLaw(StubModel):
    """A multigraph. One vector s, drawn from s^-gamma on 1…n/2, serves both groups.

    `cutoff` keeps s_max² < Σs, as the paper does. `fixed_s` gives the rows that share a seed and a
    realization number the same s all along the curve.
    """

    name = "powerlaw"

    gamma: float = parameter("real", "The power law's exponent.", above=1, most=100)
    cutoff: int = parameter("switch", "Limit the hubs (the default).", 1)
    fixed_s: int = parameter("switch", "Keep the same degrees along a curve.", 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n > MOST_NODES:
            raise InputError(f"n = {self.n} is too large for powerlaw. Use 4 to {MOST_NODES}.")

    @cached_property
    def mean_strength(self) -> float:
        return self.k * _mean_s(self.n // 2, self.gamma, self.cutoff)

    def draw_s(self, rng: np.random.Generator) -> NDArray[np.int64]:
        half, cumulative = self.n // 2, np.cumsum(np.arange(1.0, self.n // 2 + 1) ** -self.gamma)
        s, counts = np.ones(half, np.int64), np.zeros(half + 1, np.int64)
        counts[1] = half
        for _ in range(SWEEPS if self.cutoff else 1):
            _resample(s, counts, cumulative, rng.random(half) * cumulative[-1], self.cutoff)
        return s

    def realize(self, measure: str, seed: int, realization: int) -> Graph:
        rng = self.stream(spell(self.delta), measure, seed, realization)
        s = self.draw_s(self.stream("s", measure, seed, realization) if self.fixed_s else rng)
        return self._match(rng, s)

    def sample(self, rng: np.random.Generator) -> Graph:
        return self._match(rng, self.draw_s(rng))

    def _match(self, rng: np.random.Generator, s: NDArray[np.int64]) -> Graph:
        half, nodes = len(s), np.arange(len(s), dtype=np.int32)
        blocks, unpaired = [], []
        for first in (0, half):
            stubs = shuffled(rng, np.repeat(nodes + first, self.c_in * s))
            blocks.append(stubs[len(stubs) % 2 :].reshape(-1, 2))
            unpaired.append(stubs[: len(stubs) % 2])
        outside = np.repeat(nodes, self.c_out * s)
        blocks.append(np.column_stack([outside, shuffled(rng, outside + half)]))
        # A stub left over becomes half a loop, so that every strength is kept.
        return Graph.from_multiedges(
            self.n, np.concatenate(blocks), np.concatenate(unpaired), self.labels
        )


@cache
def _mean_s(half: int, gamma: float, cutoff: int) -> float:
    """With the cutoff, that of the law truncated where s² reaches the mean of Σs."""
    values = np.arange(1.0, half + 1)
    means = np.cumsum(values ** (1 - gamma)) / np.cumsum(values**-gamma)
    return float(means[values**2 < half * means][-1] if cutoff else means[-1])


@jit()
def _resample(
    s: NDArray[np.int64],
    counts: NDArray[np.int64],
    cumulative: NDArray[np.float64],
    draws: NDArray[np.float64],
    cutoff: int,
) -> None:
    """One Metropolis sweep: redraw each entry, and keep it if s_max² < Σs still holds.

    Redrawing the whole vector until that holds would take exponentially many tries.
    """
    total, largest = s.sum(), s.max()
    for i in range(len(s)):
        new = 1 if draws[i] <= cumulative[0] else 1 + np.searchsorted(cumulative, draws[i])
        counts[s[i]] -= 1
        while counts[largest] == 0:
            largest -= 1
        if not cutoff or max(largest, new) ** 2 < total - s[i] + new:
            total, s[i] = total - s[i] + new, new
        counts[s[i]] += 1
        largest = max(largest, s[i])
