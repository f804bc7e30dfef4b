"""One graph in, the columns of one row out."""

from typing import Any, Protocol

import numpy as np

from compute.detection.embedding import by_modularity, by_sign, overlap
from compute.execution import machine
from compute.solvers.dense import Mode, Spectrum, banded, histogram_reach
from compute.solvers.energy import Energy, row_energy
from compute.solvers.kernels.band import Array
from compute.solvers.sparse import extremes
from compute.summaries.alignment import alignment_columns, oriented, strength_columns
from ingest.convert import as_graph
from ingest.graph import Graph

Row = dict[str, Any]

# An eigenvector less certain than this is redone in float64, and then taken to be not unique.
MAX_DOUBT = 1e-3
VECTOR = "vector"  # a key of a row in the making, and not a column
EXACT_NODES = 10_000  # a larger graph's energy is estimated
QUICK_NODES = 4000  # up to here, the dense way is quick enough for any graph
SURELY_FITS = 2000  # nodes; asking for the free memory would take longer than a small graph does


class Solved(Protocol):
    """A graph's spectrum, from the CPU or a device."""

    @property
    def precision(self) -> str: ...
    def energy(self) -> float: ...
    def extremes(self) -> tuple[float, float, float]: ...
    def eigenvalues(self) -> Array: ...
    def histogram(self, reach: float) -> Array: ...


def summarize(graph: Any, weight: str | None = None) -> Row:
    """The spectral summary of a `Graph`, or of a SciPy, NumPy, networkx or igraph graph.

    The keys are columns of `realizations`; one that is undefined for this graph is None. The
    statistics that compare with known groups need a `Graph` with labels. `weight` names the edge
    attribute that holds a networkx or igraph graph's weights.
    """
    graph = as_graph(graph, weight=weight)
    dense = graph.n <= EXACT_NODES
    if graph.n > SURELY_FITS:
        free = machine.usable_memory()
        machine.require_room(graph.n, graph.adjacency.nnz / graph.n, free, dense)
    k = float(graph.strengths.mean())
    row = spectral_columns(graph, "float64", k) if dense else estimated_columns(graph)
    row = with_groups(row, graph, many=True, keep_nodes=False)
    return {**dict.fromkeys(("modularity_lambda", "ds_correlation")), **row}


def spectral_columns(graph: Graph, precision: str, k: float, keep_spectrum: bool = False) -> Row:
    """Summarize a graph on the CPU, from its whole spectrum."""
    if graph.n > QUICK_NODES and (narrow := banded(graph.adjacency)):
        return columns(graph, narrow, extremes(graph).mode, k, keep_spectrum)
    spectrum = Spectrum(graph.adjacency, graph.strengths, precision)
    mode = spectrum.modularity()
    if precision == "float32" and mode is not None and mode.doubt > MAX_DOUBT:
        del spectrum
        return spectral_columns(graph, "float64", k, keep_spectrum)
    return columns(graph, spectrum, mode, k, keep_spectrum)


def sparse_columns(graph: Graph) -> Row:
    """The sparse solver chooses its own precision."""
    found = extremes(graph)
    return extreme_columns(graph, found.precision, found.values, found.mode)


def estimated_columns(graph: Graph) -> Row:
    return sparse_columns(graph) | _energy_columns(row_energy(graph))


def columns(graph: Graph, solved: Solved, mode: Mode | None, k: float, keep_spectrum: bool) -> Row:
    """A solved graph's columns, with the histogram's range set by the mean strength k."""
    reach = histogram_reach(k)
    return {
        **extreme_columns(graph, solved.precision, solved.extremes(), mode),
        **_energy_columns(Energy.exact(solved.energy(), solved.precision)),
        "histogram": solved.histogram(reach).tolist(),
        "histogram_low": -reach,
        "histogram_high": reach,
        **({"spectrum": solved.eigenvalues()} if keep_spectrum else {}),
    }


def _energy_columns(energy: Energy) -> Row:
    named = {"energy": energy.value, "energy_method": energy.method}
    return named | {"energy_error": energy.error, "energy_bias": energy.bias}


def with_groups(row: Row, graph: Graph, many: bool, keep_nodes: bool) -> Row:
    """Finish a row: with `many`, seek more than two groups too; and perhaps keep its nodes."""
    vector = row.pop(VECTOR, None)
    found = by_modularity(graph) if many and len(graph.groups) > 2 else None
    if found is not None:
        row["modularity_overlap"] = overlap(graph, found)
    if keep_nodes and (vector is not None or found is not None):
        entries = None if vector is None else oriented(graph, vector)
        if entries is not None and found is None:
            found = by_sign(graph, entries)
        row |= {"node_entries": entries, "node_found": found, "node_names": graph.names}
        if graph.labels is not None:
            row |= {"node_labels": graph.labels.astype(str).tolist(), "node_ds": graph.ds}
    return row


def extreme_columns(
    graph: Graph, precision: str, extremes: tuple[float, float, float], mode: Mode | None
) -> Row:
    """The columns that need no dense matrix, and under VECTOR the eigenvector, if it is unique."""
    strengths, (lambda_1, lambda_2, lambda_min) = graph.strengths, extremes
    row: Row = {
        "precision": precision,
        "nodes": graph.n,
        "edges": graph.edges,
        "strength_mean": float(strengths.mean()),
        "strength_mean_square": float(strengths @ strengths / graph.n),
        "strength_max": float(strengths.max()),
        "lambda_1": lambda_1,
        "lambda_2": lambda_2,
        "lambda_min": lambda_min,
        "lambda_2_abs": max(lambda_2, -lambda_min),
    }
    if len(graph.groups) == 2:
        row |= strength_columns(graph)
    if mode is not None:
        row["modularity_lambda"] = mode.value
        if mode.doubt <= MAX_DOUBT:
            row[VECTOR] = mode.vector
            row["participation"] = float(1 / (graph.n * np.sum(np.square(mode.vector**2))))
            if len(graph.groups) == 2:
                row |= alignment_columns(graph, mode)
    return row
