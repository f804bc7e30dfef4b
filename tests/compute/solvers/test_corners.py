"""Seeded properties over density, weights, components and hubs, against float64 LAPACK."""

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag

import compute
from compute import machine
from compute.solvers import choice, dense, energy, krylov
from compute.solvers import sparse as sparse_solver
from compute.solvers.hubs import hubs_reduced
from ingest import Graph
from ingest.convert import as_graph
from ingest.rows import point_on
from store import InputError

EXTREMES = "lambda_1", "lambda_2", "lambda_min", "modularity_lambda"


def component(rng):
    n = int(rng.choice([2, 3, 20, 150, 400]))
    i, j = np.ogrid[:n, :n]
    shapes = [
        rng.random((n, n)) < rng.choice([0.5 / n, 3 / n, 0.3, 0.99, 1]),
        j == i + 1,
        (i < rng.integers(1, 6)) & (rng.random((n, n)) < rng.choice([0.4, 1])),
        (i < n // 3) & (j >= n // 3) & (rng.random((n, n)) < rng.choice([0.05, 1])),
        (i // 50 == j // 50) | (j == i + 1),
    ]
    weights = [1, 0.1, rng.choice([0.1, 0.3], (n, n)), np.exp(rng.normal(0, 3, (n, n)))]
    half = np.triu(shapes[rng.integers(5)] * weights[rng.integers(4)], 1).astype(float)
    return half + half.T


def corner(seed):
    """A matrix with entries near 1, and a scale for it."""
    rng = np.random.default_rng(seed)
    parts = [component(rng) for _ in range(rng.integers(1, 4))]
    matrix = block_diag(*[*parts, parts[0], 1 - np.eye(2)][-rng.integers(3, 6) :])
    order = rng.permutation(len(matrix))
    return matrix[order][:, order], rng.choice([1, 1, 1e-200, 1e-9, 1e9, 1e90])


def lapack(matrix):
    values, s = np.linalg.eigvalsh(matrix), matrix.sum(axis=1)
    top = np.linalg.eigvalsh(matrix - np.outer(s, s / s.sum()))[-1]
    return np.abs(values).sum(), np.array([*values[[-1, -2, 0]], top])


@pytest.mark.parametrize("seed", range(40))
def test_every_way_agrees_with_lapack(seed):
    matrix, scale = corner(seed)
    total, ends = lapack(matrix)
    graph = as_graph(scale * matrix, np.arange(len(matrix)) % 2)
    row = compute.summarize(graph)
    assert abs(row["energy"] / scale - total) <= row["energy_error"] / scale < 1e-9 * total
    assert [row[name] / scale for name in EXTREMES] == pytest.approx(ends, abs=1e-10 * ends[0])
    assert compute.graph_energy(graph).value / scale == pytest.approx(total, rel=1e-10)

    found = sparse_solver.solve(graph)
    assert np.array([*found.extremes, found.modularity.value]) / scale == pytest.approx(
        ends, abs=1e-4 * max(ends[0], 1) if scale != 1 else 1e-4
    )
    estimate = compute.graph_energy(graph, 0.02, "stochastic", seed)
    assert abs(estimate.value / scale - total) < 2.5 * estimate.error / scale


@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(400), point_on("regular n=350 k=348", 0).realize("energy", 0, 0)],
    ids=["K400", "regular"],
)
def test_nearly_complete_graphs(graph):
    total, _ = lapack(as_graph(graph).adjacency.toarray())
    assert compute.summarize(graph)["energy"] == pytest.approx(total, rel=1e-11)


def test_a_dense_models_rows_keep_their_bound(tmp_path):
    settings = {"n": 350, "k": 348, "delta": 0, "realizations": 1, "measure": "energy", "seed": 1}
    for model in ("regular", "ppm"):
        row = compute.run_study(model, store=tmp_path, quiet=True, **settings).row(0, named=True)
        graph = point_on(row["curve"], 0).realize("energy", 1, 0)
        assert row["energy"] == pytest.approx(lapack(graph.adjacency.toarray())[0], rel=1e-10)


@pytest.mark.parametrize("size", [120, 300])
def test_the_interval_covers_where_a_few_eigenvalues_make_the_noise(size):
    graph = as_graph(nx.windmill_graph(3, size))
    total, _ = lapack(graph.adjacency.toarray())
    found = [
        compute.graph_energy(graph, None, "stochastic", seed) for seed in range(12_000 // size)
    ]
    assert np.mean([abs(each.value - total) <= each.error for each in found]) >= 0.92


def two_mode(hubs, others, p):
    half = sparse.random_array((hubs, others), density=p, rng=0).astype(bool).astype(float)
    total = 2 * np.linalg.svd(half.toarray(), compute_uv=False).sum()
    return sparse.block_array([[None, half], [half.T, None]], format="csr"), total


@pytest.mark.parametrize(("hubs", "others", "p"), [(1, 99_999, 1), (10, 60_000, 0.1)])
def test_a_few_hubs_are_solved_exactly(hubs, others, p):
    matrix, total = two_mode(hubs, others, p)
    assert hubs_reduced(matrix).shape[0] < (1 if p == 1 else 0.4) * others
    row = compute.summarize(matrix)
    assert (row["energy_method"], row["energy"]) == ("exact", pytest.approx(total, rel=1e-11))


def test_probes_fall_back_to_float64():
    matrix, total = two_mode(1, 30_000, 1)
    found = compute.graph_energy(matrix, 1e-4, "stochastic", 0)
    assert abs(found.value - total) <= found.error <= 1e-4 * total


def path(n):
    return sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(n, n), format="csr")


def test_a_long_path_gives_its_values_and_no_false_vector(monkeypatch):
    monkeypatch.setattr(krylov, "VECTOR_STEPS", (1000, 1000))
    row, values = compute.summarize(path(30_000)), 2 * np.cos(np.pi * np.arange(1, 30_001) / 30_001)
    assert abs(row["energy"] - np.abs(values).sum()) < row["energy_error"]
    assert [row[name] for name in EXTREMES] == pytest.approx(values[[0, 1, -1, 1]], abs=1e-4)
    assert row.get("participation") is None


def test_a_narrow_graph_needs_no_dense_matrix(monkeypatch):
    ladder = as_graph(nx.ladder_graph(200), np.arange(400) % 200 < 100)
    usual = compute.summarize(ladder)
    monkeypatch.setattr(choice, "QUICK_NODES", 0)
    monkeypatch.setattr(dense, "Spectrum", None)
    found = compute.summarize(ladder)
    assert found["histogram"] == usual["histogram"]
    for name in ("energy", *EXTREMES, "modularity_overlap"):
        assert found[name] == pytest.approx(usual[name], abs=1e-6)


def test_a_rows_energy_owes_nothing_to_the_machine(monkeypatch):
    graph, found = as_graph(nx.gnm_random_graph(2600, 4000, seed=0)), set()
    for speed in (1e6, 1e15):
        monkeypatch.setattr(machine, "flops", lambda speed=speed: speed)
        monkeypatch.setattr(machine, "usable_memory", lambda speed=speed: speed)
        found.add(energy.row_energy(graph))
    assert len(found) == 1


def test_weights_of_networkx_and_igraph_graphs():
    graph = nx.les_miserables_graph()
    total, _ = lapack(nx.to_numpy_array(graph))
    for each in (graph, graph.to_directed(), igraph.Graph.from_networkx(graph)):
        assert compute.summarize(each, weight="weight")["energy"] == pytest.approx(total)
        assert compute.graph_energy(each, weight="weight").value == pytest.approx(total)
        assert compute.summarize(each)["strength_max"] == 36
        with pytest.raises(InputError, match="They have: weight"):
            compute.summarize(each, weight="value")
    with pytest.raises(InputError, match="brings its own weights"):
        compute.summarize(Graph(path(5)), weight="weight")
