"""The planted-partition model: two equal groups and independent edges."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ingest.graph import Graph
from ingest.jit import jit
from ingest.models.base import Model, spell
from store.errors import InputError


@dataclass(frozen=True)
class PlantedPartition(Model):
    """p_aa = k_aa/(n - 2) inside the groups and p_ab = k_ab/n between them, with no loops.

    k = (k_aa + k_ab)/2 is the mean degree and delta = k_aa - k_ab.
    """

    name: ClassVar[str] = "ppm"

    def __post_init__(self) -> None:
        super().__post_init__()
        n, k = self.n, self.k
        if not 0 < k <= n - 2:
            raise InputError(
                f"k = {spell(k)} is out of range. For n = {n}, use a mean degree above 0 "
                f"and at most {n - 2}."
            )
        # Rounding absorbs the binary error in n - k, so that the ends of the range are valid.
        low = -2 * min(k, round(n - k, 10))
        high = 2 * min(k, round(n - 2 - k, 10))
        if not low <= self.delta <= high:
            raise InputError(
                f"delta = {spell(self.delta)} (k_ab = {k - self.delta / 2:g}) puts an edge "
                f"probability outside [0, 1]. For n = {n} and k = {spell(k)}, use delta from "
                f"{spell(low)} to {spell(high)}, which is k_ab from {k - high / 2:g} "
                f"to {k - low / 2:g}."
            )

    @property
    def p_aa(self) -> float:
        return min(1.0, (self.k + self.delta / 2) / (self.n - 2))

    @property
    def p_ab(self) -> float:
        return min(1.0, (self.k - self.delta / 2) / self.n)

    def sample(self, rng: np.random.Generator) -> Graph:
        half = self.n // 2
        # The order of the blocks and of the draws is what a seed means: it must never change.
        blocks = (
            _sample_block(rng, self.p_aa, 0, 0, half),
            _sample_block(rng, self.p_ab, half, 0, half),
            _sample_block(rng, self.p_aa, half, half, half),
        )
        return Graph.from_edges(self.n, np.concatenate(blocks), self.labels)


def _sample_block(
    rng: np.random.Generator, p: float, top: int, left: int, size: int
) -> NDArray[np.int32]:
    """The edges in one block of the lower triangle, in O(edges).

    Number the block's pairs row by row. The gaps between edges are then geometric.
    """
    pairs = size * (size - 1) // 2 if top == left else size * size
    found, position = [np.empty(0)], -1.0
    log_miss = math.log1p(-p) if p < 1 else -math.inf
    batch = int(p * pairs + 4 * math.sqrt(p * pairs)) + 1
    while p > 0 and position < pairs:
        found.append(position + np.cumsum(1 + np.floor(np.log(1 - rng.random(batch)) / log_miss)))
        position = found[-1][-1]
    positions = np.concatenate(found)
    return _locate(positions[: np.searchsorted(positions, pairs)], top, left, size)


@jit()
def _locate(positions: NDArray[np.float64], top: int, left: int, size: int) -> NDArray[np.int32]:
    edges = np.empty((len(positions), 2), np.int32)
    i, row_start = 0, 0
    for edge in range(len(positions)):
        while positions[edge] - row_start >= (width := i if top == left else size):
            i, row_start = i + 1, row_start + width
        edges[edge, 0], edges[edge, 1] = top + i, left + positions[edge] - row_start
    return edges
