"""The edges of a sparse graph's spectrum, and its modularity eigenpair, without a dense matrix.

A short Lanczos run finds λ1 and its vector p. A second works at right angles to p, so λ2 and λmin
are the ends of what it sees, whether or not they repeat. If its starts include the strengths s,
then in its basis Q = A - s sᵀ/Σs differs from A in three entries, and needs no run of its own.
"""

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from compute.solvers.dense import Spectrum
from compute.solvers.kernels.lanczos import multiply, rayleigh
from compute.solvers.kernels.product import Pattern, lay_out
from compute.solvers.kernels.ritz import TOLERANCE
from compute.solvers.krylov import Border, End, Lanczos, Ritz
from compute.solvers.scaling import rescaled
from compute.solvers.solution import Eigenpair, Solution
from ingest.graph import Array, Graph

ACCURACY = 1e-4  # of each eigenvalue
STRICT_TOLERANCE = 1e-8
FLOAT32_STRENGTH = 1e4  # with a stronger node, float32 is not worth a try
DENSE_NODES = 128  # up to here the dense path is quicker
MOST_STRENGTH = 5e6
TOP, BOTTOM = End(), End(sign=-1.0)


class _Problem(NamedTuple):
    """A, and the u for which Q = A - u uᵀ, with each node at its `number`."""

    number: Array
    matrix: Pattern
    u: Array


def solve(graph: Graph) -> Solution:
    s = graph.strengths
    if not (strongest := s.max()):
        return Solution("float64", (0.0, 0.0, 0.0), None)
    if graph.n <= DENSE_NODES:
        spectrum = Spectrum(graph.adjacency, s, "float64")
        return Solution("float64", spectrum.extremes(), spectrum.modularity())
    # The tolerance is absolute, which is no use for tiny weights and out of reach for huge ones.
    matrix, unit = rescaled(graph.adjacency, strongest / min(max(strongest, 1), MOST_STRENGTH))
    if unit != 1:
        scaled = solve(Graph(matrix, graph.labels))
        first, second, least = (unit * value for value in scaled.extremes)
        assert scaled.modularity is not None
        top = replace(scaled.modularity, value=unit * scaled.modularity.value)
        return Solution(scaled.precision, (first, second, least), top)

    problem = _Problem(*lay_out(matrix, "float64", compact=True), np.empty(graph.n))
    problem.u[problem.number] = s / math.sqrt(s.sum())
    precision = "float32" if strongest <= FLOAT32_STRENGTH else "float64"
    with suppress(np.linalg.LinAlgError):
        return _together(problem, precision)
    return _strictly(problem)


def _together(problem: _Problem, precision: str) -> Solution:
    """Rounding slowly undoes the form that Q has in this basis, so any doubt is an error."""
    _, matrix, u = problem
    (perron, p), length = _perron(problem, precision, TOLERANCE), math.sqrt(u @ u)
    along = float(p @ u)
    if along >= length * (1 - 1e-15):  # the graph is regular, and a random start does more good
        run, across = Lanczos(matrix, precision, TOLERANCE, known=p), 0.0
    else:
        run = Lanczos(matrix, precision, TOLERANCE, length * u, known=p)
        across = run.start_length / length
    border = Border(perron.value - along**2, -along * across, -(across**2), perron.value)
    # Q comes first, because a ghost of its top would later close the gap below it.
    top = run.converge(End(border=border, for_vector=True))
    if not top.is_simple and run.is_patient:
        raise np.linalg.LinAlgError("the modularity eigenvalue may repeat")
    x = run.vectors(pairs := [top, run.converge(TOP), run.converge(BOTTOM)]).astype(float)
    del run
    x[: len(p), 0] += top.y[0] * p
    x[: len(p), 3] = p
    return _checked(problem, precision, x, [*pairs, perron])


def _strictly(problem: _Problem) -> Solution:
    setting = problem.matrix, "float64", STRICT_TOLERANCE
    perron, p = _perron(problem, *setting[1:])
    run = Lanczos(*setting, less=problem.u)
    x = run.vectors([top := run.converge(End(for_vector=True))])
    del run
    run = Lanczos(*setting, known=p)
    x[:, 1:3] = run.vectors(ends := [run.converge(TOP), run.converge(BOTTOM)])[:, :2]
    del run
    x[: len(p), 3] = p
    return _checked(problem, "float64", x, [top, *ends, perron])


def _perron(problem: _Problem, precision: str, tolerance: float) -> tuple[Ritz, Array]:
    """A's top pair, which a positive start cannot miss, and its unit vector."""
    _, matrix, u = problem
    if u.min() == u.max():
        pair, p = Ritz(float(u @ u), np.empty(0), 0.0, False), u
    else:
        run = Lanczos(matrix, precision, tolerance, u)
        pair = run.converge(End(is_sure=True))
        p = run.vectors([pair])[: len(u), 0].astype(float)
    return pair, p / math.sqrt(p @ p)


def _checked(problem: _Problem, precision: str, x: Array, pairs: list[Ritz]) -> Solution:
    """From the vectors of Q's top, λ2, λmin and λ1, by their Rayleigh quotients in float64.

    Each is within r of an eigenvalue, where r is its residual, and within r²/gap (Temple).
    """
    products = np.empty_like(x)
    multiply(*problem.matrix, x, products)
    squares, (value, second, least, first), residuals = rayleigh(x, products, problem.u).tolist()
    for square, pair in zip(residuals, pairs, strict=True):
        if not square <= ACCURACY * max(ACCURACY, pair.gap / 10):
            raise np.linalg.LinAlgError(f"Lanczos left a residual of {math.sqrt(square):.2g}")
    vector = x[:, 0][problem.number] / math.sqrt(squares[0])
    # The vector's own error has no bearing on the groups, so only its rounding is counted.
    top = Eigenpair(value, vector, 1e-5 if pairs[0].is_simple else 1.0)
    return Solution(precision, (first, min(second, first), least), top)
