"""One graph in, the columns of one row out."""

from typing import Any, Protocol

import numpy as np

from compute import machine
from compute.accuracy import ENERGY_BIAS
from compute.groups import alignment_columns, strength_columns
from compute.kernels.band import Array
from compute.spectrum import Mode, Spectrum, histogram_reach
from ingest.graph import Graph, as_graph

Row = dict[str, Any]

# An eigenvector less certain than this is redone in float64, and then taken to be not unique.
MAX_DOUBT = 1e-3
VECTOR = "vector"  # a key of a row in the making, and not a column
SURELY_FITS = 2000  # nodes; asking for the free memory would take longer than a small graph does


class Solved(Protocol):
    """A graph's spectrum, from the CPU or a device."""

    @property
    def precision(self) -> str: ...
    def energy(self) -> float: ...
    def extremes(self) -> tuple[float, float, float]: ...
    def histogram(self, reach: float) -> Array: ...


def summarize(graph: Any) -> Row:
    """The spectral summary of a `Graph`, or of a SciPy, NumPy, networkx or igraph graph.

    The keys are columns of `realizations`; one that is undefined for this graph is None. The
    statistics that compare with known groups need a `Graph` whose labels name two groups.
    """
    graph = as_graph(graph)
    if graph.n > SURELY_FITS:
        machine.require_room(graph.n, graph.adjacency.nnz / graph.n, machine.usable_memory())
    row = spectral_columns(graph, "float64", float(graph.strengths.mean()))
    row.pop(VECTOR, None)
    return {**dict.fromkeys(("modularity_lambda", "ds_correlation")), **row}


def spectral_columns(graph: Graph, precision: str, k: float) -> Row:
    """Summarize a graph on the CPU."""
    spectrum = Spectrum(graph.adjacency, graph.strengths, precision)
    mode = spectrum.modularity()
    if precision == "float32" and mode is not None and mode.doubt > MAX_DOUBT:
        del spectrum
        return spectral_columns(graph, "float64", k)
    return columns(graph, spectrum, mode, k)


def columns(graph: Graph, spectrum: Solved, mode: Mode | None, k: float) -> Row:
    """A solved graph's columns, with the histogram's range set by the mean strength k."""
    reach, energy, precision = histogram_reach(k), spectrum.energy(), spectrum.precision
    return extreme_columns(graph, precision, spectrum.extremes(), mode) | {
        "energy": energy,
        "energy_method": "exact",
        "energy_error": 10 * ENERGY_BIAS[precision] * energy,
        "energy_bias": ENERGY_BIAS[precision] * energy,
        "histogram": spectrum.histogram(reach).tolist(),
        "histogram_low": -reach,
        "histogram_high": reach,
    }


def extreme_columns(
    graph: Graph, precision: str, extremes: tuple[float, float, float], mode: Mode | None
) -> Row:
    """The columns that need no dense matrix, and under VECTOR the eigenvector, if it is unique."""
    strengths, (lambda_1, lambda_2, lambda_min) = graph.strengths, extremes
    row: Row = {
        "precision": precision,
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
