"""A real network as a curve of one graph, and the null models that it is tested against."""

import math
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ingest.graph import Graph
from ingest.models.base import Model
from ingest.models.sides import two_mode_blocks
from ingest.models.stubs import shuffled
from ingest.models.switches import draw_pairs, switch, switch_sides
from ingest.network import Network
from store.errors import InputError, unknown

# For each null: whether it takes an unweighted network, and a weighted one.
NULLS = {
    "degree": (True, False),
    "er": (True, True),
    "shuffled-weights": (False, True),
    "strengths": (False, True),
    "two-mode": (True, True),
}
ATTEMPTS_AN_EDGE, FEWEST_ATTEMPTS = 10, 2000
MOST_STUBS = 10**8


class _OfNetwork(Model):
    delta, of_network = 0.0, True

    def __init__(self, graph: Graph) -> None:
        self.n, self.k = graph.n, float(graph.strengths.mean())
        self.mean_degree = 2 * graph.edges / graph.n

    @property
    def baseline(self) -> Self:
        return self

    def at(self, delta: float) -> Self:
        return self


class Observed(_OfNetwork):
    name, is_random, kept_nodes = "network", False, math.inf

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.network = network

    @property
    def settings(self) -> dict[str, Any]:
        return {"name": self.network.name, "id": self.network.id}

    @property
    def groups(self) -> int:
        return len(self.network.groups)

    @property
    def records(self) -> dict[str, pa.Table]:
        return {"networks": self.network.to_record()}

    def sample(self, rng: np.random.Generator) -> Graph:
        return self.network


class Null(_OfNetwork):
    """`degree` keeps each degree, and `er` only the number of edges. Weights are shuffled.

    `strengths` takes a weight for that many parallel edges, and keeps each node's total.
    `two-mode` keeps each degree and each node's side, and is the default where there are two.
    """

    name, kept_nodes = "null", 0
    exact_nodes = 2_500  # so that a network's many nulls do not take hours

    def __init__(self, network: Network, kind: str | None = None) -> None:
        super().__init__(network)
        sides = two_mode_blocks(network) if kind in (None, "two-mode") else None
        if kind is None:
            kind = "two-mode" if sides else "shuffled-weights" if network.weighted else "degree"
        if kind not in NULLS:
            raise unknown("null", kind, NULLS)
        if not NULLS[kind][network.weighted]:
            valid = " or ".join(name for name, takes in NULLS.items() if takes[network.weighted])
            state = "with" if network.weighted else "without"
            raise InputError(f"The null {kind} does not apply {state} --weighted. Use {valid}.")
        self.kind, self._structure, self._weighted = kind, network.structure, network.weighted
        self._pairs, weights = network.edge_list
        self._weights = weights if network.weighted else None
        if kind == "two-mode":
            if sides is None:
                raise InputError(
                    "The null two-mode needs a network whose edges all run between two sides, and "
                    "this one has an odd cycle. Leave out --null."
                )
            self._pairs, self._blocks = sides
        if kind == "strengths":
            if (weights % 1).any() or 2 * weights.sum() > MOST_STUBS:
                raise InputError(
                    "The null strengths takes each weight for a number of parallel edges, so they "
                    f"must be whole and add up to at most {MOST_STUBS // 2:,}. Rescale and round "
                    "them, or use --null shuffled-weights."
                )
            self.mean_degree = self.k

    @property
    def settings(self) -> dict[str, Any]:
        return {"kind": self.kind, "structure": self._structure}

    @property
    def sampling_seconds(self) -> float:
        return 5e-7 * self.n * self.mean_degree

    def sample(self, rng: np.random.Generator) -> Graph:
        n, pairs, weights = self.n, self._pairs.copy(), self._weights
        if self.kind == "strengths":
            assert weights is not None
            pairs = np.repeat(pairs, weights.astype(int), axis=0)
            switch(rng, pairs, _attempts(len(pairs), 0), False)
            return Graph.from_multiedges(n, pairs, np.empty(0, np.int32), None)
        if self.kind == "er":
            draw_pairs(rng, n, pairs)
        else:
            degrees = np.bincount(pairs.ravel()).astype(float)
            stubs = degrees.sum() / (2 if self.kind == "two-mode" else 1)
            crowding = np.minimum(degrees[pairs].prod(axis=1) / stubs, 0.8).mean()
            if self.kind == "two-mode":
                switch_sides(rng, pairs, self._blocks, _attempts(len(pairs), crowding))
            else:
                switch(rng, pairs, _attempts(len(pairs), crowding), True)
        if weights is not None:
            weights = weights[shuffled(rng, np.arange(len(weights), dtype=np.int32))]
        return Graph.from_edges(n, pairs, weights=weights)


def _attempts(edges: int, crowding: float) -> int:
    """More where a new edge is likely to be there already, as both of a switch's two must not."""
    return max(ATTEMPTS_AN_EDGE * edges, FEWEST_ATTEMPTS) * math.floor(0.5 + (1 - crowding) ** -2)
