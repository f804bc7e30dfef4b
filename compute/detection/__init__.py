"""Methods that find a graph's groups, one to a file.

A method is a function of a graph with some edges, the number of groups and a random generator. It
gives each node's group, from 0, or None if it does not apply. It is never shown the true groups.
"""

from collections.abc import Callable

import numpy as np

from compute.detection import (
    adjacency,
    belief_propagation,
    bethe_hessian,
    laplacian,
    leiden,
    modularity,
    non_backtracking,
    tuned_bethe_hessian,
)
from ingest.graph import Array, Graph

Method = Callable[[Graph, int, np.random.Generator], Array | None]

METHODS: dict[str, Method] = {
    "adjacency": adjacency.find,
    "modularity": modularity.find,
    "laplacian": laplacian.find,
    "non_backtracking": non_backtracking.find,
    "bethe_hessian": bethe_hessian.find,
    "tuned_bethe_hessian": tuned_bethe_hessian.find,
    "belief_propagation": belief_propagation.find,
    "learnt_belief_propagation": belief_propagation.find,
    "leiden": leiden.find,
}
