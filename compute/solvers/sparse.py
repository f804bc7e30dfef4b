"""The edges of a sparse graph's spectrum, and its modularity eigenpair, without a dense matrix.

A Lanczos run cannot see that an eigenvalue repeats. So each run here seeks only an end of some
matrix's spectrum, where that does not matter: λ2 is the top of A once λ1 is deflated. Each is run
from two random starts, which guards against one that misses and shows whether a vector is unique.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from compute.solvers.dense import Spectrum
from compute.solvers.kernels.band import Array
from compute.solvers.krylov import TOLERANCE, Krylov, Lane, Ritz
from compute.solvers.leading import Operator, largest, without_top
from compute.solvers.retry import first_sound
from compute.solvers.scaling import rescaled
from compute.solvers.solution import Eigenpair, Solution
from ingest.graph import Graph

STRICT_TOLERANCE = 1e-8
# With a stronger node, or a larger eigenvalue besides λ1, float32's rounding nears the tolerance.
FLOAT32_STRENGTH, FLOAT32_OUTLIER = 110, 30
DENSE_NODES = 128  # up to here the dense path is quicker
MOST_STRENGTH = 5e6
AGREEMENT = 5e-3  # two eigenvectors further apart than this are not the same one


class Setting(NamedTuple):
    precision: str
    tolerance: float


def solve(graph: Graph, is_random: bool = False) -> Solution:
    """A graph that `is_random` has no symmetry to repeat an eigenvalue, so one start serves."""
    s = graph.strengths
    if not s.any():
        return Solution("float64", (0.0, 0.0, 0.0), None)
    if graph.n <= DENSE_NODES:
        spectrum = Spectrum(graph.adjacency, s, "float64")
        return Solution("float64", spectrum.extremes(), spectrum.modularity())
    # The tolerance is absolute, which is no use for tiny weights and out of reach for huge ones.
    matrix, unit = rescaled(graph.adjacency, s.max() / np.clip(s.max(), 1, MOST_STRENGTH))
    if unit != 1:
        scaled = solve(Graph(matrix, graph.labels), is_random)
        first, second, least = (unit * value for value in scaled.extremes)
        assert scaled.modularity is not None
        top = replace(scaled.modularity, value=unit * scaled.modularity.value)
        return Solution(scaled.precision, (first, second, least), top)
    if is_random:
        return _one_by_one(matrix, s)

    def attempt(setting: Setting) -> tuple[Solution, bool]:
        krylov = Krylov(matrix, *setting)
        first, deflation = _perron(krylov, s, matrix, graph.loops.sum())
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
        top, settled = _agreed(found[0, 1], found[1, 1])
        rounded = setting.precision == "float32" and max(top.value, -least) > FLOAT32_OUTLIER
        return Solution(setting.precision, (first, second, least), top), settled and not rounded

    return first_sound(_settings(graph), attempt, lambda outcome: outcome[1])[0]


def _one_by_one(matrix: csr_array, s: Array) -> Solution:
    """Single float32 vectors stay in the cache where four wide ones do not. Each value is then a
    Rayleigh quotient in float64.
    """
    a, rng = replace(Operator.adjacency(matrix, s), tolerance=TOLERANCE), np.random.default_rng(0)

    def unit(vector: Array) -> Array:
        return (x := a.on_nodes(vector).astype(float)) / np.linalg.norm(x)

    rest, top = without_top(a, a.strengths)
    near = largest(rest, 1, rng, top=True).vectors
    bottom = largest(replace(a, sign=-1), 1, rng, top=True).vectors
    # Q's top eigenvalue lies between A's first two, and mostly near the second.
    start = near + 0.1 * (top + a.unit(a.random(rng, 1)[:, 0]))[:, None]
    of_q = largest(a.less(1 / s.sum(), a.strengths), 1, rng, start, top=True).vectors
    first, second, least, v = map(unit, (top, near[:, 0], bottom[:, 0], of_q[:, 0]))
    second -= first * (first @ second)
    values = [float(x @ (matrix @ x) / (x @ x)) for x in (first, second, least, v)]
    modularity = Eigenpair(values[3] - float(s @ v) ** 2 / s.sum(), v, 1e-5)
    return Solution("float32", (values[0], min(values[:2]), values[2]), modularity)


def _settings(graph: Graph) -> list[Setting]:
    """A quick one, and a strict one to try if that leaves any doubt."""
    planted = abs(graph.ds.mean()) if len(graph.groups) == 2 else 0  # roughly, the outlier
    mild = graph.strengths.max() <= FLOAT32_STRENGTH and planted <= FLOAT32_OUTLIER / 1.25
    quick = Setting("float32" if mild else "float64", TOLERANCE)
    return [quick, Setting("float64", STRICT_TOLERANCE)]


@lru_cache(maxsize=1)
def _starts(n: int) -> Array:
    """Fixed, so that a graph always gives the same row."""
    return np.random.default_rng(0).standard_normal((2, n), np.float32)


def _perron(krylov: Krylov, start: Array, matrix: csr_array, trace: float) -> tuple[float, Array]:
    """The top eigenvalue, which a positive start cannot miss, and the u that deflates it.

    In A - u uᵀ it is moved to the mean of the others, where it can be neither extreme. That is
    Hotelling's deflation.
    """
    top = krylov.solve([Lane(np.zeros(len(start)), start, vector=True)])[0, 1]
    assert top.vector is not None
    value = float(top.vector @ (matrix @ top.vector))  # in float64, since it may be large
    drop = value - (trace - value) / (len(start) - 1)
    return value, math.sqrt(max(drop, 0)) * top.vector


def _agreed(one: Ritz, two: Ritz) -> tuple[Eigenpair, bool]:
    """The pair that two starts found, and whether a stricter run could tell no more."""
    assert one.vector is not None
    assert two.vector is not None
    apart = np.linalg.norm(one.vector - math.copysign(1, one.vector @ two.vector) * two.vector)
    # The vector's own error has no bearing on the groups, so only its rounding is counted.
    pair = Eigenpair(max(one.value, two.value), one.vector, 1e-5 if apart <= AGREEMENT else 1.0)
    return pair, pair.is_determined or one.crowded
