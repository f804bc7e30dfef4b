"""Two checks on a real network that say what kind of structure it has. Both ignore weights."""

import math

import numpy as np
from scipy.sparse import csr_array, diags_array

from compute.solvers.kernels.product import lay_out
from compute.solvers.kernels.reduction import tridiagonalize
from compute.solvers.kernels.ritz import TOLERANCE
from compute.solvers.kernels.tridiagonal import count_below
from compute.solvers.krylov import Lanczos
from compute.summaries.base import Row, Subject, summary
from ingest.graph import Array, Graph
from ingest.jit import jit
from store.schema import INTEGER, REAL

STEPS = 150
ROUNDING = 1e-9  # H has exact zero eigenvalues in some regular graphs


@summary(only=lambda point: point.of_network, clustering=REAL, bethe_hessian_groups=INTEGER)
def structure(subject: Subject) -> Row:
    """The clustering of a network and of its nulls, and the network's count of groups."""
    row: Row = {"clustering": clustering(subject.graph)}
    if subject.point and not subject.point.is_random:
        dense = subject.solution.histogram is not None
        row["bethe_hessian_groups"] = bethe_hessian_groups(subject.graph, dense)
    return row


def clustering(graph: Graph) -> float | None:
    """The share of paths of two edges that a third edge closes."""
    degrees = np.diff(graph.adjacency.indptr).astype(float)
    if not (paths := degrees @ (degrees - 1) / 2):
        return None
    return 3 * _triangles(graph.adjacency.indptr, graph.adjacency.indices) / float(paths)


@jit()
def _triangles(indptr: Array, indices: Array) -> int:
    """Each edge points to its end of higher degree, so that no hub's list is walked often."""
    n = len(indptr) - 1
    rank = (indptr[1:] - indptr[:-1]).astype(np.int64) * n + np.arange(n)
    starts, above = np.zeros(n + 1, np.int64), np.empty(len(indices) // 2 + 1, np.int32)
    for i in range(n):
        starts[i + 1] = starts[i]
        for j in indices[indptr[i] : indptr[i + 1]]:
            above[starts[i + 1]] = j
            starts[i + 1] += rank[j] > rank[i]
    count, marked_by = 0, np.full(n, -1, np.int32)
    for i in range(n):
        for at in range(starts[i], starts[i + 1]):
            marked_by[above[at]] = i
        for j in above[starts[i] : starts[i + 1]]:
            for at in range(starts[j], starts[j + 1]):
                count += marked_by[above[at]] == i
    return count


def bethe_hessian_groups(graph: Graph, dense: bool) -> int | None:
    """The number of H's negative eigenvalues, or unless `dense` a lower bound on it."""
    a = graph.adjacency
    degrees = np.diff(a.indptr).astype(float)
    if not a.nnz or (r := math.sqrt(degrees @ degrees / a.nnz - 1)) <= 1:
        return None
    # H is negative where A - D/r is above this level.
    pattern = csr_array((np.ones(a.nnz), a.indices, a.indptr), shape=a.shape)
    matrix, level = csr_array(pattern - diags_array(degrees / r)), r - 1 / r
    if not dense:
        run = Lanczos(lay_out(matrix, "float64")[1], "float64", TOLERANCE)
        return run.count_above(level, STEPS)
    start = np.random.default_rng(0).standard_normal(graph.n)
    reduced = tridiagonalize(matrix.indptr, matrix.indices, matrix.data, start, "float64")
    return graph.n - int(count_below(reduced.d, reduced.e, np.array([level + ROUNDING]))[0])
