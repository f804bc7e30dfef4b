"""The energy of any graph: exact where that is cheap, and otherwise estimated with an interval."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from compute import machine
from compute.accuracy import ENERGY_BIAS
from compute.kernels.band import Array
from compute.spectrum import Spectrum
from compute.stochastic import Probing
from ingest.convert import as_graph
from ingest.graph import Graph
from store.errors import InputError, unknown

METHODS = ("auto", "exact", "stochastic")
DEFAULT_RTOL = 1e-3
STACKED_NODES = 48  # components up to this size are solved many at a time
STACK_ENTRIES = 10**7
QUICK_NODES = 300  # a component up to this size is solved sooner than it could be probed
CHEAP_SECONDS = 30  # with no rtol, exactness is worth this long
MOST_SECONDS = 86_400


@dataclass(frozen=True)
class Energy:
    """`error` is half a 95% interval. `bias` is the part of it that averaging would not remove."""

    value: float
    error: float
    bias: float
    method: str

    @classmethod
    def exact(cls, value: float, precision: str = "float64") -> Self:
        bias = ENERGY_BIAS[precision] * value
        return cls(value, 10 * bias, bias, "exact")


def graph_energy(
    graph: Any, rtol: float | None = None, method: str = "auto", seed: int | None = None
) -> Energy:
    """Σ|λ| of a `Graph`, or of a SciPy, NumPy, networkx or igraph graph.

    With `rtol`, it takes the cheaper way to an error of at most rtol times the value. Without, it
    is exact if that takes under about half a minute, and otherwise good to 0.1%. `method` forces
    "exact" or "stochastic", and `seed` fixes the random probes.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if rtol is not None and not (isinstance(rtol, Real) and 1e-10 <= rtol < 1):
        raise InputError(f"rtol = {rtol!r} is out of range. Use 1e-10 up to 1, such as 0.001.")
    return energy_of(as_graph(graph), rtol, method, seed)


def energy_of(graph: Graph, rtol: float | None, method: str, seed: int | None) -> Energy:
    matrix = graph.adjacency
    if not matrix.nnz:
        return Energy.exact(0.0)
    known, large = 0.0, []
    if method != "stochastic":
        # For a symmetric matrix the strong components are the components, and quicker to find.
        component = connected_components(matrix, connection="strong")[1]
        sizes = np.bincount(component)
        order = np.lexsort((component, sizes[component]))
        small = int(sizes[sizes <= QUICK_NODES].sum())
        known, large = (
            _exact(matrix, order[:small], sizes[sizes <= QUICK_NODES]),
            sizes[sizes > QUICK_NODES],
        )
        if not len(large):
            return Energy.exact(known)

    largest, exact_seconds = int(max(large, default=0)), math.inf
    if method == "exact":
        machine.require_room(largest, matrix.nnz / graph.n, machine.usable_memory())
    if largest and machine.worker_bytes(largest, 0) < machine.usable_memory():
        exact_seconds = 2.6 * float(np.sum(np.power(large, 3.0))) / machine.flops()
    if method == "stochastic" or (method == "auto" and exact_seconds > CHEAP_SECONDS * (not rtol)):
        rest = (
            matrix
            if method == "stochastic" or not small
            else _among(matrix, np.sort(order[small:]))
        )
        probing = Probing(rest, np.random.default_rng(seed), rtol or DEFAULT_RTOL, known)
        if min(probing.seconds_left, exact_seconds) > MOST_SECONDS:
            raise InputError(
                f"An error of rtol = {rtol or DEFAULT_RTOL:g} would take more than a day to reach "
                "by random probes, or is finer than their rounding. Use a larger rtol."
            )
        if probing.seconds_left < exact_seconds:
            value, error, bias = probing.finish()
            return Energy(known + value, error, bias, "stochastic")
    return Energy.exact(known + _exact(matrix, order[small:], large))


def _among(matrix: csr_array, nodes: Array) -> csr_array:
    return csr_array(matrix[nodes][:, nodes])


def _exact(matrix: csr_array, nodes: Array, sizes: Any) -> float:
    """Of whole components of these sizes. `nodes` lists them one by one, the smallest first."""
    blocks, total, start = _among(matrix, nodes), 0.0, 0
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        stop = start + size * count
        stride = size * (STACK_ENTRIES // size**2 if size <= STACKED_NODES else 1)
        for left in range(start, stop, stride):
            part = blocks[left : (right := min(left + stride, stop)), left:right]
            if size > STACKED_NODES:
                total += Spectrum(part, part.sum(axis=1), "float64").energy()
            else:
                entries, stack = part.tocoo(), np.zeros((right - left, size))
                stack[entries.row, entries.col % size] = entries.data
                total += float(np.abs(np.linalg.eigvalsh(stack.reshape(-1, size, size))).sum())
        start = stop
    return total
