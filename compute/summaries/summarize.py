"""The summary of one graph that a user hands over."""

from typing import Any

from compute import machine
from compute.solvers import choice
from compute.summaries.base import Row, Subject
from compute.summaries.measures import ENERGY
from ingest.convert import as_graph
from ingest.models import Model
from store.errors import InputError

SURELY_FITS = 2000  # nodes; asking for the free memory would take longer than a small graph does


def summarize(graph: Any, weight: str | None = None) -> Row:
    """The spectral summary of a `Graph`, or of a SciPy, NumPy, networkx or igraph graph.

    The keys are columns of `realizations`; one that is undefined for this graph is None. The
    statistics that compare with known groups need a `Graph` with labels. `weight` names the edge
    attribute that holds a networkx or igraph graph's weights.
    """
    graph = as_graph(graph, weight=weight)
    if graph.strengths.max() > 1e150:
        raise InputError("These weights are too large to square. Divide them by a constant.")
    dense = graph.n <= Model.exact_nodes
    if graph.n > SURELY_FITS:
        free = machine.usable_memory()
        machine.require_room(graph.n, graph.adjacency.nnz / graph.n, free, dense)
    k = float(graph.strengths.mean())
    solution = choice.whole_spectrum(graph, "float64", k) if dense else choice.estimated(graph)
    columns = (name for each in ENERGY.summaries if each.applies(None) for name in each.columns)
    return dict.fromkeys(columns) | ENERGY.row(Subject(graph, solution))
