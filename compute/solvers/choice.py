"""Which solver a graph gets on the CPU."""

from dataclasses import replace

from compute.solvers import dense, sparse
from compute.solvers.energy import row_energy
from compute.solvers.solution import Solution, bin_edges
from ingest.graph import Graph

QUICK_NODES = 4000  # up to here, the dense way is quick enough for any graph


def whole_spectrum(
    graph: Graph, precision: str, mean_strength: float, with_eigenvalues: bool = False
) -> Solution:
    edges = bin_edges(mean_strength)
    if graph.n > QUICK_NODES and (values := dense.banded_eigenvalues(graph.adjacency)) is not None:
        return Solution.from_eigenvalues("float64", values, sparse.solve(graph).modularity, edges)
    return dense.solve(graph, precision, edges, with_eigenvalues)


def estimated(graph: Graph) -> Solution:
    """The extremes and the energy, in O(edges) memory."""
    return replace(sparse.solve(graph), energy=row_energy(graph))
