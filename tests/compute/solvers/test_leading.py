"""The quick eigenvectors against float64 LAPACK."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import eigh

from compute.detection import non_backtracking
from compute.detection.spectral import adjacency_of
from compute.solvers.leading import largest, single
from ingest.convert import as_graph
from ingest.models import MODELS

SBM = MODELS["sbm"]
GRAPHS = {
    "two groups": SBM(600, 6, 9).realize("test", 0, 0),
    "disassortative": SBM(600, 12, -16, 3).realize("test", 0, 0),
    "twenty groups": SBM(600, 15, 240, 20).realize("test", 0, 0),
    "multigraph": MODELS["powerlaw"](400, 8, 8, 2.5).realize("test", 0, 0),
    "cliques": as_graph(nx.disjoint_union_all([nx.complete_graph(9)] * 30)),
    "star": as_graph(nx.star_graph(200)),
    "complete": as_graph(nx.complete_graph(40)),
    "path": as_graph(nx.path_graph(300)),
    "tiny": as_graph(nx.path_graph(7)),
}


@pytest.mark.parametrize("top", [False, True])
@pytest.mark.parametrize("count", [1, 3, 6, 20])
@pytest.mark.parametrize("name", GRAPHS)
def test_values_and_vectors(name, count, top):
    graph = GRAPHS[name]
    count, a = min(count, graph.n // 3), adjacency_of(graph)
    operator = replace(a, metric=a.strengths + 2)
    matrix, metric = graph.adjacency.toarray(), graph.strengths + 2
    exact = eigh(matrix, np.diag(metric), eigvals_only=True)
    values, vectors = largest(operator, count, np.random.default_rng(1), top=top)
    vectors, size = a.on_nodes(vectors).astype(float), abs(exact).max()
    if top:  # what has been found is moved to 0, and so hides any value below that
        values, exact = np.maximum(values, 0), np.maximum(exact, 0)
    assert np.sort(abs(values)) == pytest.approx(np.sort(abs(exact))[-count:], abs=0.01 * size)
    real = abs(values) > 0.01 * size
    residuals = (matrix @ vectors / metric[:, None] - vectors * values)[:, real]
    assert np.sqrt(metric @ residuals**2).max() < 0.03 * size
    products = (vectors.T * metric) @ vectors
    assert products[real][:, real] == pytest.approx(np.eye(real.sum()), abs=0.06)


def test_a_run_too_long_for_its_memory_gives_the_same_vector(monkeypatch):
    a = adjacency_of(GRAPHS["path"])
    start = a.random(np.random.default_rng(0), 1)[:, 0]
    kept = single.solve(a, start, True)[1]
    monkeypatch.setattr(single, "scratch", lambda: np.empty(0, np.uint8))
    assert single.solve(a, start, True)[1] == pytest.approx(kept, abs=1e-5)


@pytest.mark.parametrize(("name", "count"), [("two groups", 2), ("disassortative", 3)])
def test_non_backtracking_eigenvalues(name, count):
    graph = GRAPHS[name]
    one, zero = np.eye(graph.n), np.zeros((graph.n, graph.n))
    ihara = np.block([[graph.adjacency.toarray(), np.diag(1 - graph.strengths)], [one, zero]])
    exact = sorted(np.linalg.eigvals(ihara), key=abs)[-count:]
    found = non_backtracking.leading(adjacency_of(graph), count, np.random.default_rng(0)).values
    assert np.sort(found) == pytest.approx(np.sort(np.real(exact)), rel=5e-3)
