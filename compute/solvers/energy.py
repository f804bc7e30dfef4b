"""The energy of any graph: exact where that is cheap, and otherwise estimated with an interval."""

import math
import zlib
from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy
from scipy.sparse import csr_array

from compute import machine
from compute.solvers.dense import Spectrum
from compute.solvers.hubs import hubs_reduced
from compute.solvers.probing import probe
from compute.solvers.solution import Energy
from ingest.convert import as_graph
from ingest.graph import Array, Graph
from store.errors import InputError, unknown

METHODS = ("auto", "exact", "stochastic")
DEFAULT_RTOL = 1e-3
STACKED_NODES = 48  # components up to this size are solved many at a time
STACK_ENTRIES = 10**7
QUICK_NODES = 300  # a component up to this size is solved sooner than it could be probed
SMALL_NODES = 2000  # the memory for these is not worth asking after
NEARLY_WHOLE = 0.98  # with this share of them in one component, splitting costs more than it saves
# Ways are compared by nominal times, since a clock would let a seed give two results.
SECONDS_A_CUBE = 3e-11  # of a component's nodes, to solve it exactly
CHEAP_SECONDS = 30  # with no rtol, exactness is worth this long
ROW_RTOL = 5e-4
ROW_NODES = 4000  # a component this large fits in the memory that a sparse task is given
MOST_SECONDS = 86_400


def graph_energy(
    graph: Any,
    rtol: float | None = None,
    method: str = "auto",
    seed: int | None = None,
    weight: str | None = None,
) -> Energy:
    """Σ|λ| of a `Graph`, or of a SciPy, NumPy, networkx or igraph graph.

    With `rtol`, it takes the cheaper way to an error of at most rtol times the value. Without, it
    is exact up to a component of 10,000 nodes, and otherwise good to 0.1%. `method` forces
    "exact" or "stochastic", and `seed` fixes the random probes. `weight` names the edge attribute
    that holds a networkx or igraph graph's weights.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if rtol is not None and not (isinstance(rtol, Real) and 1e-10 <= rtol < 1):
        raise InputError(f"rtol = {rtol!r} is out of range. Use 1e-10 up to 1, such as 0.001.")
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"seed = {seed!r} is out of range. Use a whole number of 0 or more.")
    graph = as_graph(graph, weight=weight)
    if method == "stochastic" and graph.edges:
        estimate = _probed(graph.adjacency, rtol, seed, known=0, rival_seconds=math.inf)
        assert estimate is not None
        return estimate
    if graph.n <= QUICK_NODES:
        return Energy.exact(_whole(graph.adjacency))
    if graph.n <= SMALL_NODES:
        return _by_components(graph, rtol, method, seed, SMALL_NODES)
    free = machine.usable_memory() - machine.WORKER_BYTES
    return _by_components(graph, rtol, method, seed, math.sqrt(max(free, 0) / machine.PAIR_BYTES))


def row_energy(graph: Graph) -> Energy:
    """For a stored row. The method and the probes follow from the graph, so that it repeats."""
    seed = zlib.crc32(np.ascontiguousarray(graph.adjacency.indices, np.int32).data)
    return _by_components(graph, ROW_RTOL, "auto", seed, ROW_NODES)


def _by_components(
    graph: Graph, rtol: float | None, method: str, seed: int | None, most_nodes: float
) -> Energy:
    """No component of over `most_nodes` is solved exactly."""
    matrix = hubs_reduced(graph.adjacency)
    # For a symmetric matrix the strong components are the components, and quicker to find.
    component = scipy.sparse.csgraph.connected_components(matrix, connection="strong")[1]
    sizes = np.bincount(component)
    if not rtol and NEARLY_WHOLE * len(component) <= sizes.max() <= SMALL_NODES:
        return Energy.exact(_whole(matrix))
    small, large = sizes[sizes <= QUICK_NODES], sizes[sizes > QUICK_NODES]
    order = np.lexsort((component, sizes[component]))
    known, rest = _exact(matrix, order[: small.sum()], small), order[small.sum() :]
    if not len(large):
        return Energy.exact(known)

    fits = large.max() <= most_nodes
    if method == "exact" and not fits:
        raise InputError(
            f"A component of {large.max():,} nodes is too large to solve exactly. The memory that "
            f'is free holds {most_nodes:,.0f}. Use method="auto".'
        )
    seconds = SECONDS_A_CUBE * float(np.sum(large**3.0)) if fits else math.inf
    if method == "auto" and (rtol or seconds > CHEAP_SECONDS):
        remainder = _among(matrix, np.sort(rest)) if len(small) else matrix
        if estimate := _probed(remainder, rtol, seed, known, seconds):
            return estimate
    return Energy.exact(known + _exact(matrix, rest, large))


def _probed(
    matrix: csr_array, rtol: float | None, seed: int | None, known: float, rival_seconds: float
) -> Energy | None:
    """With `known` added. None if a first look says that the exact way is quicker."""
    probing = probe(matrix, np.random.default_rng(seed), rtol or DEFAULT_RTOL, known)
    if min(probing.seconds_left, rival_seconds) > MOST_SECONDS:
        raise InputError(
            f"An error of rtol = {rtol or DEFAULT_RTOL:g} would take more than a day to reach "
            "by random probes, or is finer than their rounding. Use a larger rtol."
        )
    if rival_seconds < probing.seconds_left:
        return None
    value, error, bias = probing.finish()
    return Energy(known + value, error, bias, "stochastic")


def _whole(matrix: csr_array) -> float:
    """The energy does not depend on where the reduction starts."""
    return Spectrum(matrix, np.zeros(matrix.shape[0]), "float64").energy()


def _among(matrix: csr_array, nodes: Array) -> csr_array:
    return csr_array(matrix[nodes][:, nodes])


def _exact(matrix: csr_array, nodes: Array, sizes: Array) -> float:
    """Of whole components of these sizes. `nodes` lists them one by one, the smallest first."""
    blocks, total, start = _among(matrix, nodes), 0.0, 0
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        stop = start + size * count
        stride = size * (STACK_ENTRIES // size**2 if size <= STACKED_NODES else 1)
        for left in range(start, stop, stride):
            part = blocks[left : (right := min(left + stride, stop)), left:right]
            if size > STACKED_NODES:
                total += _whole(part)
            else:
                entries, stack = part.tocoo(), np.zeros((right - left, size))
                stack[entries.row, entries.col % size] = entries.data
                total += float(np.abs(np.linalg.eigvalsh(stack.reshape(-1, size, size))).sum())
        start = stop
    return total
