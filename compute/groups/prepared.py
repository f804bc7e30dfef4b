"""A network as the search for its groups sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ingest.graph import Array, Graph
from ingest.models.sides import sides
from ingest.models.stubs import shuffled

DENSE = 0.05  # the share of pairs that are joined
HEAVIEST = 2  # mean weights, beyond which an edge says no more
MOST_COUNT, MOST_UNWEIGHTED = 100, 4  # that a mean edge can stand for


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
        simple = Graph.from_edges(len(nodes), pairs := number[pairs])
        side = None if (found := sides(simple)) is None else found[0].astype(np.int8)
        if (counts := _as_counts(pairs, weights, side)) is not None:
            return cls(Graph.from_edges(len(nodes), pairs, weights=counts), nodes, side)
        return cls(simple.renumbered(np.arange(len(nodes), dtype=np.int32)), nodes, side)  # sorted

    @cached_property
    def total(self) -> float:
        """Of the edges' ends."""
        return float(self.graph.strengths.sum())

    @cached_property
    def sides(self) -> Array:
        return np.zeros(self.graph.n, np.int8) if self.side is None else self.side

    @cached_property
    def branching(self) -> float:
        return float(self.excess_degrees(np.zeros(self.graph.n, np.int32), 1)[0])

    def excess_degrees(self, group: Array, q: int) -> Array:
        """Each group's mean excess degree, or the geometric mean of its two sides'."""
        s = self.graph.strengths
        paths, ends = self.mass(group, q, s * np.maximum(s - 1, 0)), self.mass(group, q, s)
        return np.prod(paths / np.maximum(ends, 1e-300), axis=0) ** (1 / len(ends))

    @cached_property
    def shares(self) -> Array:
        """Each node's, of its side's edge ends."""
        return self.graph.strengths / self.total * (1 if self.side is None else 2)

    def mass(self, group: Array, q: int, values: Array) -> Array:
        """The sum of the nodes' values on each side and in each group."""
        cells, rows = self.sides * np.int64(q) + group, 1 if self.side is None else 2
        return np.bincount(cells, values, rows * q).reshape(rows, q)


def _as_counts(pairs: Array, weights: Array, side: Array | None) -> Array | None:
    """In the unit that makes their scatter that of Poisson counts, as a block model assumes.

    Otherwise the unit of the weights would decide the groups, and one heavy edge could make one.
    A dense graph scatters less, so each of its edges says more. None if they all stay at 1.
    """
    weights = weights / weights.max()
    weights = np.minimum(weights, HEAVIEST * weights.mean())
    s, total = np.bincount(pairs.ravel(), np.repeat(weights, 2)), weights.sum()
    # A pair's expected weight is s_i s_j over `ends`. This is the sum of its square over all pairs.
    if side is None:
        ends, squares = 2 * total, float((s @ s) ** 2 - np.sum(s**4)) / 2
    else:
        ends, squares = total, float(np.bincount(side, s**2).prod())
    scatter = weights @ weights - 2 * weights @ s[pairs].prod(axis=1) / ends + squares / ends**2
    unit = min(total / max(scatter, 1e-300), MOST_COUNT / weights.mean())
    if np.ptp(weights):
        return weights * unit
    is_dense = unit > 1.1 and len(pairs) > DENSE * len(s) ** 2 / 2
    return weights * min(unit, MOST_UNWEIGHTED) if is_dense else None
