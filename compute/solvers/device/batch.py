"""Send one batch of graphs to the device, and check what comes back."""

import math
from dataclasses import dataclass, replace

import numpy as np

from compute.controls.rules import AnyRule
from compute.solvers.device import algebra
from compute.solvers.device.backend import Backend
from compute.solvers.kernels.band import Array
from compute.solvers.solution import Eigenpair, Solution, bin_edges, require_trace
from ingest.graph import Graph
from ingest.models import Model
from ingest.models.blocks import BlockModel


@dataclass(frozen=True)
class Result:
    """What the device gave for one graph, before the host has checked it."""

    precision: str
    values: Array
    modularity: Eigenpair
    sums: Array | None

    def checked(self, graph: Graph, point: Model) -> Solution:
        require_trace(float(np.sum(self.values**2)), graph.adjacency.nnz, graph.n, self.precision)
        if not self.modularity.is_determined:
            raise np.linalg.LinAlgError("the modularity eigenvector is ill-determined")
        edges = bin_edges(point.mean_strength)
        found = Solution.from_eigenvalues(self.precision, self.values, self.modularity, edges)
        return replace(found, pair_sums=self.sums)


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


def solve(
    backend: Backend, points: list[Model], packed: Array, precision: str, rule: AnyRule | None
) -> list[Result]:
    """The device's share of the work. With a `rule`, it includes the resolvents.

    `points` has each graph's, all on one curve.
    """
    point = points[0]
    assert isinstance(point, BlockModel)
    with backend.exact():
        edges = algebra.Edges(*map(backend.put, packed))
        a = backend.compiled(algebra.adjacency, 3)(backend, precision, point.n, edges)
        system = backend.compiled(algebra.eigensystem, 1)(backend, a)
        modes = backend.compiled(algebra.modularity, 2)(backend, precision, a, system)
        del a
        sums: Array | list[None] = [None] * packed.shape[1]
        if rule:
            at_node = backend.compiled(algebra.pair_sums, 2)
            padded = [each for each in points if isinstance(each, BlockModel)]
            padded += [point] * (packed.shape[1] - len(points))
            runs = {each: each.runs for each in set(padded)}
            ys = backend.put(np.array([rule.nodes(each).y for each in padded]).T[..., None].copy())
            probabilities = algebra.probabilities(backend, [runs[each] for each in padded])
            nodes = [at_node(backend, precision, edges, system, probabilities, y) for y in ys]
            sums = np.stack([backend.get(node) for node in nodes], axis=2)
        found = zip(
            np.sort(backend.get(system.values)), sums, *map(backend.get, modes), strict=True
        )
    return [
        Result(precision, values, Eigenpair(float(top), vector, float(bound)), pairs)
        for values, pairs, top, vector, bound in found
    ]
