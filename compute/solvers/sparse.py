"""The edges of a sparse graph's spectrum, and its modularity eigenpair, without a dense matrix.

A Lanczos run cannot see that an eigenvalue repeats. So each run here seeks only an end of some
matrix's spectrum, where that does not matter: λ2 is the top of A once λ1 is deflated. Each is run
from two random starts, which guards against one that misses and shows whether a vector is unique.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array, diags_array

from compute.solvers.dense import Mode, Spectrum
from compute.solvers.kernels.band import Array
from compute.solvers.krylov import TOLERANCE, Krylov, Lane, Ritz
from compute.solvers.scaling import rescaled
from ingest.graph import Graph

STRICT_TOLERANCE = 1e-8
# With a stronger node, or a larger eigenvalue besides λ1, float32's rounding nears the tolerance.
FLOAT32_STRENGTH, FLOAT32_OUTLIER = 110, 30
DENSE_NODES = 128  # up to here the dense path is quicker
MOST_STRENGTH = 5e6
AGREEMENT = 5e-3  # two eigenvectors further apart than this are not the same one


@dataclass(frozen=True)
class Extremes:
    precision: str
    values: tuple[float, float, float]  # λ1, λ2, λmin
    mode: Mode | None


def extremes(graph: Graph) -> Extremes:
    s = graph.strengths
    if not s.any():
        return Extremes("float64", (0.0, 0.0, 0.0), None)
    if graph.n <= DENSE_NODES:
        spectrum = Spectrum(graph.adjacency, s, "float64")
        return Extremes("float64", spectrum.extremes(), spectrum.modularity())
    # The tolerance is absolute, which is no use for tiny weights and out of reach for huge ones.
    matrix, unit = rescaled(graph.adjacency, s.max() / np.clip(s.max(), 1, MOST_STRENGTH))
    if unit != 1:
        scaled = extremes(Graph(matrix, graph.labels))
        first, second, least = (unit * value for value in scaled.values)
        assert scaled.mode is not None
        mode = replace(scaled.mode, value=unit * scaled.mode.value)
        return Extremes(scaled.precision, (first, second, least), mode)

    for precision, tolerance in _attempts(graph):
        krylov = Krylov(graph.adjacency, precision, tolerance)
        first, deflation = _perron(krylov, s, graph.adjacency, graph.loops.sum())
        null, (one, two) = s / math.sqrt(s.sum()), _starts(graph.n)
        found = krylov.solve(
            [
                Lane(null, one, vector=True),
                Lane(null, two, vector=True),
                Lane(deflation, one, bottom=True),
                Lane(deflation, two, bottom=True),
            ]
        )
        second = min(max(found[2, 1].value, found[3, 1].value), first)
        least = min(found[2, -1].value, found[3, -1].value)
        mode = _mode(found[0, 1], found[1, 1])
        rounded = precision == "float32" and max(mode.value, -least) > FLOAT32_OUTLIER
        if not rounded and (mode.doubt < 1 or found[0, 1].crowded):
            break
    return Extremes(precision, (first, second, least), mode)


def bethe_hessian(graph: Graph) -> tuple[csr_array, float] | None:
    """H = r² - 1 - r A + D, with r² the mean excess degree, or None unless r > 1.

    It is given as A - D/r, whose top is H's bottom, and the level there that stands for H = 0.
    """
    s = graph.strengths
    if not s.any() or (excess := s @ (s / s.sum()) - 1) <= 1:
        return None
    r = math.sqrt(excess)
    return csr_array(graph.adjacency - diags_array(s / r)), r - 1 / r


def bethe_hessian_vector(graph: Graph) -> Array | None:
    """The vector whose signs give two groups, or None where there is no one such vector.

    It is the combination of H's two least eigenvectors that sums to zero, which serves even if the
    groups are disconnected.
    """
    if (hessian := bethe_hessian(graph)) is None:
        return None
    matrix, _ = hessian
    for precision, tolerance in _attempts(graph):
        krylov = Krylov(matrix, precision, tolerance)
        _, deflation = _perron(krylov, np.ones(graph.n), matrix, matrix.diagonal().sum())
        found = krylov.solve([Lane(deflation, start, vector=True) for start in _starts(graph.n)])
        if (mode := _mode(found[0, 1], found[1, 1])).doubt < 1:
            return mode.vector - deflation * mode.vector.sum() / deflation.sum()
        if found[0, 1].crowded:
            break
    return None


def _attempts(graph: Graph) -> list[tuple[str, float]]:
    """A quick setting, and a strict one to try if that leaves any doubt."""
    planted = abs(graph.ds.mean()) if len(graph.groups) == 2 else 0  # roughly, the outlier
    mild = graph.strengths.max() <= FLOAT32_STRENGTH and planted <= FLOAT32_OUTLIER / 1.25
    return [("float32" if mild else "float64", TOLERANCE), ("float64", STRICT_TOLERANCE)]


@lru_cache(maxsize=1)
def _starts(n: int) -> Array:
    """Fixed, so that a graph always gives the same row."""
    return np.random.default_rng(0).standard_normal((2, n), np.float32)


def _perron(krylov: Krylov, start: Array, matrix: csr_array, trace: float) -> tuple[float, Array]:
    """The top eigenvalue, which a positive start cannot miss, and the u that deflates it.

    It is moved to the mean of the others, where it can be neither extreme.
    """
    top = krylov.solve([Lane(np.zeros(len(start)), start, vector=True)])[0, 1]
    assert top.vector is not None
    value = float(top.vector @ (matrix @ top.vector))  # in float64, since it may be large
    drop = value - (trace - value) / (len(start) - 1)
    return value, math.sqrt(max(drop, 0)) * top.vector


def _mode(one: Ritz, two: Ritz) -> Mode:
    assert one.vector is not None
    assert two.vector is not None
    apart = np.linalg.norm(one.vector - math.copysign(1, one.vector @ two.vector) * two.vector)
    # The vector's own error has no bearing on the groups, so only rounding is left to doubt.
    return Mode(max(one.value, two.value), one.vector, 1e-5 if apart <= AGREEMENT else 1.0)
