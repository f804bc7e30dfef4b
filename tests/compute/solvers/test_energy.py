import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

import compute
import ingest
import queries
from compute import machine
from compute.execution.tasks import Task, run_task
from compute.planning.accuracy import EXACT
from compute.solvers import energy
from compute.solvers.dense import Spectrum
from compute.solvers.kernels import reduction
from compute.summaries import measures
from ingest.models import Model
from ingest.models.ppm import PlantedPartition
from store import InputError

GRAPHS = {
    "sparse": nx.gnm_random_graph(900, 1100, seed=1),
    "hubs": nx.barabasi_albert_graph(700, 2, seed=1),
    "cliques": nx.relaxed_caveman_graph(40, 12, 0.1, seed=1),
    "grid": nx.grid_2d_graph(25, 24),
    "star": nx.star_graph(500),
    "matching": nx.Graph((2 * i, 2 * i + 1) for i in range(99)),
}


def matrix_of(name):
    return nx.to_scipy_sparse_array(GRAPHS[name], dtype=float)


def exact(matrix):
    return np.abs(np.linalg.eigvalsh(matrix.toarray())).sum()


def misses(matrix, truth, rtol, seeds):
    found = [compute.graph_energy(matrix, rtol, "stochastic", seed) for seed in seeds]
    assert all(each.bias <= each.error <= rtol * each.value for each in found)
    return sum(abs(each.value - truth) > each.error for each in found)


def test_exact_component_by_component():
    rng = np.random.default_rng(0)
    parts = [
        sparse.random_array((n, n), density=min(3 / n, 1), rng=rng)
        for n in [*rng.integers(1, 70, 30), 350]
    ]
    half = sparse.block_diag(parts, "csr")
    order = rng.permutation(half.shape[0])
    matrix = (half + half.T)[order][:, order]
    found = compute.graph_energy(matrix)
    assert (found.method, found.value) == ("exact", pytest.approx(exact(matrix), rel=1e-11))
    assert compute.graph_energy(nx.empty_graph(5), method="stochastic").value == 0


@pytest.mark.parametrize("threads", [2, 3, 7])
@pytest.mark.parametrize("n", [17, 48, 97, 401])
def test_threads_share_a_reduction(monkeypatch, n, threads):
    """With more threads than cores, and than panels."""
    monkeypatch.setattr(reduction, "NODES_A_THREAD", 1)
    monkeypatch.setattr(machine, "threads", lambda: threads)
    half = sparse.random_array((n, n), density=0.2, rng=n, format="csr")
    matrix, s = half + half.T, (half + half.T).sum(axis=1)
    found = [Spectrum(matrix, s, "float64") for _ in range(5)]
    assert found[0].eigenvalues() == pytest.approx(np.linalg.eigvalsh(matrix.toarray()), abs=1e-11)
    assert all((each.eigenvalues() == found[0].eigenvalues()).all() for each in found)
    top = np.linalg.eigh(matrix.toarray() - np.outer(s, s) / s.sum())[1][:, -1]
    assert abs(top @ found[0].modularity().vector) == pytest.approx(1, abs=1e-9)


def test_a_call_takes_no_more_threads_than_numpy_may():
    with threadpool_limits(1):
        assert machine.threads() == 1
    with threadpool_limits(64):
        assert machine.threads() == min(machine.usable_cores(), 64)


def test_a_million_nodes_in_small_components_are_exact():
    triangles = sparse.kron(sparse.eye_array(333_334), np.ones((3, 3)) - np.eye(3))
    assert compute.graph_energy(triangles).value == pytest.approx(4 * 333_334, rel=1e-11)


@pytest.mark.parametrize("name", GRAPHS)
def test_the_interval_covers(name):
    matrix = matrix_of(name)
    assert misses(matrix, exact(matrix), 0.01, range(200)) <= 16


@pytest.mark.parametrize("scale", [1e-20, 1e20])
def test_weights_and_loops_of_any_scale(scale):
    half = sparse.random_array((500, 500), density=0.01, rng=1) * scale
    assert misses(half + half.T, exact(half + half.T), 0.004, range(20)) <= 3


def test_with_rtol_it_takes_the_cheaper_way():
    factor = matrix_of("hubs")[:150, :150]
    product = compute.graph_energy(sparse.kron(factor, factor), rtol=0.005, seed=0)
    assert product.method == "stochastic"
    assert abs(product.value - exact(factor) ** 2) < product.error
    assert compute.graph_energy(matrix_of("hubs"), rtol=1e-5).method == "exact"


def test_real_networks(expected):
    folder, rows = expected("networks")
    graphs = [(ingest.read_network(folder / row["file"]), row["energy"]) for row in rows]
    seeds = np.arange(8 * len(graphs)).reshape(-1, 8)
    missed = sum(misses(*pair, 0.002, own) for pair, own in zip(graphs, seeds, strict=True))
    assert missed <= 0.08 * seeds.size


def test_a_large_model_graph_is_estimated_and_marked(monkeypatch):
    monkeypatch.setattr(Model, "exact_nodes", 1000)
    monkeypatch.setattr(energy, "ROW_RTOL", 0.01)
    point = PlantedPartition(2400, 6, 8)
    (row,) = run_task(Task(point, measures.ENERGY, 0, range(1), EXACT), "run").to_pylist()
    graph = point.realize("energy", 0, 0)
    assert (row["energy_method"], row["control_set"]) == ("stochastic", "degree-v1")
    assert abs(row["energy"] - compute.graph_energy(graph).value) < row["energy_error"]
    assert compute.summarize(graph)["energy_method"] == "stochastic"


def test_the_whole_spectrum_can_be_kept(tmp_path):
    settings = {"n": 100, "k": 6, "delta": 2, "realizations": 2, "keep_spectrum": True}
    compute.run_study("ppm", store=tmp_path, quiet=True, **settings)
    for row in queries.sql("from realizations", tmp_path).to_dicts():
        values = np.linalg.eigvalsh(ingest.replay(row).adjacency.toarray())
        assert row["spectrum"] == pytest.approx(values, abs=1e-11)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rtol": 0}, "out of range"),
        ({"rtol": "0.1"}, "out of range"),
        ({"method": "slq"}, "Valid: auto"),
        ({"rtol": 1e-8}, "Use a larger rtol"),
        ({"method": "exact"}, "too large to solve exactly"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    path = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(400_000, 400_000))
    with pytest.raises(InputError, match=message):
        compute.graph_energy(path, **options)
