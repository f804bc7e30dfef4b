"""igraph's Leiden algorithm for modularity (Traag, Waltman and van Eck, 2019).

It chooses the number of groups itself, and finds only assortative ones.
"""

import numpy as np

from ingest.functions.seeding import seeded
from ingest.graph import Array, Graph


def find(graph: Graph, _: int, rng: np.random.Generator) -> Array:
    network = graph.to_igraph()
    weights = "weight" if network.is_weighted() else None
    with seeded(rng):
        return np.array(network.community_leiden("modularity", weights).membership, np.int32)
