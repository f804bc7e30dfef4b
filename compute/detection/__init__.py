"""Methods that find a graph's groups, one to a file.

A method is a function of a graph and its `Solution`. It seeks as many groups as the labels name,
and gives each node's, from 0, with -1 for an isolated node. It gives None if it has no one answer.
"""

from collections.abc import Callable

from compute.detection import bethe_hessian, modularity
from compute.solvers.kernels.band import Array
from compute.solvers.solution import Solution
from ingest.graph import Graph

Method = Callable[[Graph, Solution], Array | None]

METHODS: dict[str, Method] = {
    "modularity": modularity.find,
    "bethe_hessian": bethe_hessian.find,
}
