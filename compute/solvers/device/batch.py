"""Solve one batch of graphs: the O(n³) work on the device, and the rest on the host."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from compute.controls.resolvent import inverse_precision
from compute.controls.rules import AnyRule
from compute.solvers.dense import Spectrum
from compute.solvers.device import algebra, householder
from compute.solvers.device.backend import Backend
from compute.solvers.kernels.reduction import Tridiagonal
from compute.solvers.solution import Solution, bin_edges
from ingest.graph import Array, Graph
from ingest.models.blocks import BlockModel


@dataclass(frozen=True)
class Batch:
    """Graphs of one curve, each with its point. The device's `size` places may be more."""

    points: list[BlockModel]
    graphs: list[Graph]
    size: int
    precision: str
    rule: AnyRule | None = None  # with one, the resolvents are found too
    with_eigenvalues: bool = False


def pack(point: BlockModel, graphs: list[Graph], size: int) -> Array:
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
    backend: Backend, batch: Batch, turn: Callable[[], AbstractContextManager[object]]
) -> list[Solution | None]:
    """None for a graph that fails its checks. The device is used only during a `turn`."""
    n, size = batch.points[0].n, householder.bordered_size(batch.points[0].n)
    packed = pack(batch.points[0], batch.graphs, batch.size)
    with turn(), backend.exact():
        edges = algebra.Edges(*map(backend.put, packed))
        a = backend.compiled(algebra.bordered, 3)(backend, batch.precision, size, edges)
        stages = backend.looping(householder.tridiagonalize)(backend, a)
        del a
        diagonals = householder.entries(backend, stages, n)

    reduced = zip(
        batch.points, batch.graphs, map(Tridiagonal, *diagonals, strict=True), strict=False
    )
    found = [_in_reduced_basis(batch, *each) for each in reduced]
    vectors = np.zeros((batch.size, size), batch.precision)
    for vector, each in zip(vectors, found, strict=False):
        if each and each.modularity:
            vector[1 : n + 1] = each.modularity.vector
    lambda_1 = max(each.extremes[0] if each else 0 for each in found)

    with turn(), backend.exact():
        restored = backend.looping(householder.restore)(backend, stages, backend.put(vectors))
        del stages
        vectors = backend.get(restored)[:, 1 : n + 1].astype(float)
        sums = _pair_sums(backend, batch, edges, lambda_1)
    return [*map(_whole, found, vectors, sums, strict=False)]


def _in_reduced_basis(
    batch: Batch, point: BlockModel, graph: Graph, reduced: Tridiagonal
) -> Solution | None:
    try:
        spectrum = Spectrum(graph.adjacency, graph.strengths, batch.precision, reduced)
    except np.linalg.LinAlgError:
        return None
    found = spectrum.solution(bin_edges(point.mean_strength), batch.with_eigenvalues)
    return found if found.is_settled else None


def _whole(found: Solution | None, vector: Array, sums: Array | None) -> Solution | None:
    if not found:
        return None
    modularity = found.modularity and replace(found.modularity, vector=vector)
    return replace(found, modularity=modularity, pair_sums=sums)


def _pair_sums(
    backend: Backend, batch: Batch, edges: algebra.Edges, lambda_1: float
) -> list[Array] | list[None]:
    if not batch.rule:
        return [None] * batch.size
    points = batch.points + batch.points[:1] * (batch.size - len(batch.points))
    runs = {each: each.runs for each in set(points)}
    probabilities = algebra.probabilities(backend, [runs[each] for each in points])
    sums = []
    for y in np.array([batch.rule.nodes(each).y for each in points]).T.copy():
        precision = inverse_precision(batch.precision, lambda_1, y.min())
        a = backend.compiled(algebra.adjacency, 3)(backend, precision, points[0].n, edges)
        parts = backend.compiled(algebra.resolvent, 1)(backend, a, backend.put(y[:, None, None]))
        del a
        sums.append(backend.compiled(algebra.pair_sums, 1)(backend, edges, *parts, probabilities))
        del parts
    return [*backend.get(backend.xp.stack(sums, axis=2))]
