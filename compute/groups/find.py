"""`find_groups`: from whatever a user has at hand to its groups."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from compute.groups.choice import Division, choose, choose_with_count, judged, whole
from compute.groups.prepared import Prepared
from compute.groups.result import Groups, described
from compute.studies import values
from compute.summaries.score import MOST_GROUPS, Score
from ingest.convert import as_graph
from ingest.graph import Graph
from ingest.network import Network
from store.errors import InputError, unknown
lazy from ingest.readers.objects import as_network

AUTO = "auto"
READING = ("header", "layout", "columns", "separator", "threshold", "two_mode")  # only for a file


def find_groups(
    graph: Any,
    groups: int | str | None = None,
    method: Any = AUTO,
    seed: int | str | None = None,
    **reading: Any,
) -> Groups:
    """A network's groups, their number, and each node's chance of being in the right one.

    `graph` is a file, a `Graph`, a matrix, or a networkx or igraph graph. `groups` sets their
    number. `method` names a built-in method, or is your own function, to place the nodes. The same
    `seed` gives the same answer, and so does none. `reading` may be `labels`, `weighted`, `weight`
    and the other options of `run_network` that say how to read the graph.

    >>> find_groups("example:karate").groups
    2
    """
    return Search.of(groups, method, seed).on(_network(graph, reading))


@dataclass(frozen=True)
class Search:
    """What was asked for, once it has been checked."""

    count: int | None
    placing: Score | None
    seed: int

    @classmethod
    def of(cls, groups: int | str | None, method: Any, seed: int | str | None) -> Self:
        count = (
            None
            if str(groups).lower() in ("none", AUTO)
            else values.whole("groups", groups, 1, 10**9)
        )
        placing = None if str(method).lower() in ("none", AUTO) else Score.of(method, None, Path())
        if count and placing and not placing.takes_count:
            raise InputError(f"{placing.name} chooses the number of groups. Leave out groups.")
        return cls(count, placing, 0 if seed is None else values.whole("seed", seed, 0))

    def on(self, network: Network) -> Groups:
        if not network.adjacency.nnz:
            raise InputError("The network has no edge between two nodes, and so no groups to find.")
        count, placing, rng = self.count, self.placing, np.random.default_rng(self.seed)
        asked = {"groups_asked": count, "method": placing.name if placing else AUTO}
        with threadpool_limits(1):  # the dense steps are small, and threads change their rounding
            prepared = Prepared.of(network, rng)
            if (count or 1) > (most := min(prepared.graph.n, MOST_GROUPS if placing else 2**31)):
                raise InputError(f"groups = {count} is too many for this network. Use 1 to {most}.")
            division = _divided(network, prepared, count, placing, rng)
            return described(network, prepared, division, asked | {"seed": self.seed})


def _network(given: Any, reading: dict[str, Any]) -> Network:
    valid = "labels", "weighted", "weight", "largest_component", *READING
    for option in reading.keys() - valid:
        raise unknown("option", option, valid)
    is_plain = not isinstance(given, str | os.PathLike | Network) and not (
        hasattr(given, "get_edgelist") or hasattr(given, "number_of_nodes")
    )
    if is_plain and reading.keys() <= {"weighted"}:  # which needs none of the readers
        graph, weighted = as_graph(given), bool(reading.get("weighted"))
        pairs, weights = graph.edge_list
        simple = Graph.from_edges(graph.n, pairs, weights=weights if weighted else None)
        return Network(simple.adjacency, graph.labels, graph.names, weighted=weighted)
    if isinstance(given, Network) and not reading:
        return given

    return as_network(given, **reading)


def _divided(
    network: Network,
    prepared: Prepared,
    count: int | None,
    placing: Score | None,
    rng: np.random.Generator,
) -> Division:
    if count == 1:
        return whole(prepared)
    if placing is None:
        return choose_with_count(prepared, count, rng) if count else choose(prepared, rng)
    if count is None and placing.takes_count:
        if (count := len(np.unique(choose(prepared, rng).group))) == 1:
            return whole(prepared)
        if count > MOST_GROUPS:
            raise InputError(
                f"The network has {count:,} groups, and {placing.name} seeks up to "
                f"{MOST_GROUPS:,}. Leave out the method, or give fewer groups."
            )
    graph = Graph(csr_array(network.adjacency[prepared.nodes][:, prepared.nodes]))
    if (found := placing.find(graph, count or 0, rng)) is None:
        raise InputError(f"The network is too sparse for {placing.name}. Leave out the method.")
    return judged(prepared, found, rng)
