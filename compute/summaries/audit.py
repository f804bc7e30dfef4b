"""Check a stored row against its replayed graph, by LAPACK and ARPACK in float64."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from compute.planning.accuracy import EXACT, RULES, Accuracy
from compute.solvers.energy import graph_energy
from compute.summaries.measures import measure_named
from ingest.graph import Graph
from ingest.models import Model
from ingest.rows import point_on
from store.layout import StorePath

LAPACK_NODES = 6000
SLOPE_ROUNDING = 2e-4

Checks = dict[str, tuple[Any, Any]]  # for each column, the right value and how far off it may be


def disagreements(row: Mapping[str, Any], store: StorePath) -> list[str]:
    point = point_on(row["curve"], row["delta"], store)
    graph = point.realize(row["measure"], row["seed"], row["realization"])
    checks: Checks = {"edges": (graph.edges, 0)}
    if graph.edges:
        checks |= _dense(graph, row) if graph.n <= LAPACK_NODES else _sparse(graph, row)
    if row["controls"] is not None and graph.n <= LAPACK_NODES:
        checks |= _controls(point, graph, row)
    return [
        f"{name} is {np.round(row[name], 7)}, and should be {np.round(right, 7)}"
        for name, (right, allowed) in checks.items()
        if row[name] is not None and not np.all(abs(np.subtract(row[name], right)) <= allowed)
    ]


def _eigenvalues(found: dict[str, float]) -> Checks:
    allowed = max(1e-4, 5e-6 * found["lambda_1"])
    return {name: (value, allowed) for name, value in found.items()}


def _dense(graph: Graph, row: Mapping[str, Any]) -> Checks:
    matrix, s = graph.adjacency.toarray(), graph.strengths
    values = np.linalg.eigvalsh(matrix)
    top = np.linalg.eigvalsh(matrix - np.outer(s, s / s.sum()))[-1]
    found = {"lambda_1": values[-1], "lambda_2": values[-2], "lambda_min": values[0]}
    found |= {"lambda_2_abs": max(values[-2], -values[0]), "modularity_lambda": top}
    return _eigenvalues(found) | {
        # An estimate's interval is for 95%, so three times it is almost never missed.
        "energy": (abs(values).sum(), 3 * (row["energy_error"] or 0)),
        "spectrum": (values, 1e-9 * values[-1]),
    }


def _sparse(graph: Graph, row: Mapping[str, Any]) -> Checks:
    a, s = graph.adjacency, graph.strengths

    def top(product: Any) -> tuple[float, Any]:
        operator = LinearOperator(a.shape, product, dtype=float)
        values, vectors = eigsh(operator, 1, which="LA", tol=1e-8, rng=0)
        return float(values[0]), vectors[:, 0]

    first, v = top(a.dot)
    found = {
        "lambda_1": first,
        "lambda_2": top(lambda x: a @ x - 2 * first * v * (v @ x))[0],
        "lambda_min": -top(lambda x: -(a @ x))[0],
        "modularity_lambda": top(lambda x: a @ x - s * (s @ x) / s.sum())[0],
    }
    if row["energy"] is None:
        return _eigenvalues(found)
    energy = graph_energy(graph, 1e-3, seed=0)
    return _eigenvalues(found) | {
        "energy": (energy.value, 3 * (energy.error + row["energy_error"]))
    }


def _controls(point: Model, graph: Graph, row: Mapping[str, Any]) -> Checks:
    """These have no second method, so it is the toolkit's own, in float64.

    A resolvent set's name ends with its rule's order. Of an earlier set, only the slope is checked.
    """
    rule = RULES.get(row["control_set"].rpartition("-")[2], EXACT.rule)
    again = measure_named(row["measure"]).of(graph, point, Accuracy("float64", rule, 0))
    checks: Checks = {"energy_slope": (again.get("energy_slope"), SLOPE_ROUNDING)}
    if again["control_set"] == row["control_set"]:
        checks["controls"] = again["controls"], 0.02 + 1e-3 * np.abs(again["controls"])
    return checks
