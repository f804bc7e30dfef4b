"""Send one batch of graphs to the device, and turn what comes back into rows."""

import math
from dataclasses import dataclass

import numpy as np

from compute.controls.resolvent import Resolvents, heights
from compute.execution.tasks import Task
from compute.solvers.dense import Eigenvalues, Mode, require_trace
from compute.solvers.device import algebra
from compute.solvers.device.backend import Backend
from compute.solvers.kernels.band import Array
from compute.summaries.summarize import MAX_DOUBT, Row, columns
from ingest.graph import Graph
from ingest.models import Model
from ingest.models.blocks import BlockModel


@dataclass(frozen=True)
class Solution(Eigenvalues):
    """One graph's results."""

    mode: Mode
    sums: Array | None


def pack(point: Model, graphs: list[Graph], size: int) -> Array:
    """Edge lists by [end][graph][edge]. A whole curve shares the shape, so it compiles once."""
    mean = point.n * point.k / 2
    room = math.ceil(mean + 6 * math.sqrt(mean) + 8)
    room *= math.ceil(max(1, *(graph.edges for graph in graphs)) / room)
    packed = np.zeros((2, size, room), np.int32)
    for slot, graph in enumerate(graphs):
        packed[:, slot, : graph.edges] = graph.edge_list[0].T
    packed[:, len(graphs) :] = packed[:, :1]  # an empty matrix might trouble a solver
    return packed


def solve(backend: Backend, task: Task, packed: Array, precision: str) -> list[Solution]:
    """The device's share of the work."""
    point = task.point
    assert isinstance(point, BlockModel)
    with backend.exact():
        edges = algebra.Edges(*map(backend.put, packed))
        a = backend.compiled(algebra.adjacency, 3)(backend, precision, point.n, edges)
        system = backend.compiled(algebra.eigensystem, 1)(backend, a)
        modes = backend.compiled(algebra.modularity, 2)(backend, precision, a, system)
        del a
        sums: Array | list[None] = [None] * packed.shape[1]
        if task.measure == "precise":
            at_height = backend.compiled(algebra.pair_sums, 2)
            ys = backend.put(heights(point, task.accuracy.rule))
            odds = algebra.odds(backend, point.runs)
            nodes = [at_height(backend, precision, edges, system, odds, y) for y in ys]
            sums = np.stack([backend.get(node) for node in nodes], axis=2)
        found = zip(
            np.sort(backend.get(system.values)), sums, *map(backend.get, modes), strict=True
        )
    return [
        Solution(precision, values, Mode(float(top), vector, float(doubt)), pairs)
        for values, pairs, top, vector, doubt in found
    ]


def row_of(task: Task, graph: Graph, solution: Solution) -> Row:
    """Raises LinAlgError unless the solution passes its checks."""
    squares = float(np.sum(solution.values**2))
    require_trace(squares, graph.adjacency.nnz, graph.n, solution.precision)
    if not solution.mode.doubt <= MAX_DOUBT:
        raise np.linalg.LinAlgError("the modularity eigenvector is ill-determined")
    found = None
    if solution.sums is not None:
        assert isinstance(task.point, BlockModel)
        found = Resolvents.from_sums(task.point, task.accuracy.rule, solution.sums)
    row = columns(graph, solution, solution.mode, task.point.k, task.keep_spectrum)
    return row | task.measurer.controls(graph, found)
