"""A network as the search for its groups sees it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from compute.solvers.kernels.band import Array
from ingest.graph import Graph
from ingest.models.sides import sides
from ingest.models.stubs import shuffled

HEAVIEST = 2  # mean weights, beyond which an edge says no more


@dataclass(frozen=True, eq=False)
class Prepared:
    """The nodes that have an edge, in a random order. `side` is for a two-mode network."""

    graph: Graph
    nodes: Array  # their numbers in the network
    side: Array | None

    @classmethod
    def of(cls, graph: Graph, rng: np.random.Generator) -> Self:
        pairs, weights = graph.edge_list  # without any loops
        linked = np.bincount(pairs.ravel(), minlength=graph.n) > 0
        nodes = shuffled(rng, np.flatnonzero(linked).astype(np.int32))
        number = np.empty(graph.n, np.int32)
        number[nodes] = np.arange(len(nodes))
        counts = _as_counts(pairs, weights) if len(weights) and np.ptp(weights) else None
        graph = Graph.from_edges(len(nodes), number[pairs], weights=counts)
        graph = graph.renumbered(np.arange(graph.n, dtype=np.int32))  # which sorts its rows
        found = sides(graph)
        return cls(graph, nodes, None if found is None else found[0].astype(np.int8))

    @cached_property
    def total(self) -> float:
        """Of the edges' ends."""
        return float(self.graph.strengths.sum())

    @cached_property
    def sides(self) -> Array:
        return np.zeros(self.graph.n, np.int8) if self.side is None else self.side

    @cached_property
    def branching(self) -> float:
        """The mean excess degree, or the geometric mean of the two sides'."""
        s = self.graph.strengths
        excess = np.bincount(self.sides, s * np.maximum(s - 1, 0)) / np.bincount(self.sides, s)
        return float(math.prod(excess) ** (1 / len(excess)))

    @cached_property
    def shares(self) -> Array:
        """Each node's, of its side's edge ends."""
        return self.graph.strengths / self.total * (1 if self.side is None else 2)

    def mass(self, group: Array, q: int, values: Array) -> Array:
        """The sum of the nodes' values on each side and in each group."""
        cells, rows = self.sides * np.int64(q) + group, 1 if self.side is None else 2
        return np.bincount(cells, values, rows * q).reshape(rows, q)


def _as_counts(pairs: Array, weights: Array) -> Array:
    """In the unit that makes their scatter that of Poisson counts, as a block model assumes.

    Otherwise the unit of the weights would decide the groups, and one heavy edge could make one.
    """
    weights = weights / weights.max()
    weights = np.minimum(weights, HEAVIEST * weights.mean())
    s = np.bincount(pairs.ravel(), np.repeat(weights, 2))
    total, expected = s.sum(), s[pairs].prod(axis=1) / s.sum()
    everywhere = ((s @ s) ** 2 - np.sum(s**4)) / (2 * total**2)  # Σ expected², over all pairs
    scatter = weights @ weights - 2 * weights @ expected + everywhere
    return weights * min(total / 2 / max(scatter, 1e-300), 100 / weights.mean())
