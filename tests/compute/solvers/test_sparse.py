"""The sparse path against float64 LAPACK."""

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import block_diag

import compute
import ingest
import queries
from compute.planning.accuracy import choose_accuracy
from compute.solvers import krylov
from compute.solvers.sparse import solve
from compute.summaries.measures import DETECTION
from ingest.convert import as_graph
from ingest.models import MODELS

PPM, REGULAR, POWERLAW = (MODELS[name] for name in ("ppm", "regular", "powerlaw"))
BLOB = nx.gnp_random_graph(100, 0.08, seed=1)
AWKWARD = {
    "tiny": nx.path_graph(2),
    "edgeless": nx.empty_graph(200),
    "one edge": nx.disjoint_union(nx.empty_graph(200), nx.path_graph(2)),
    "matching": nx.disjoint_union_all([nx.path_graph(2)] * 100),
    "complete": nx.complete_graph(200),
    "star": nx.star_graph(300),
    "cycle": nx.cycle_graph(300),
    "path": nx.path_graph(301),
    "complete bipartite": nx.complete_bipartite_graph(70, 131),
    "twins": nx.disjoint_union(BLOB, BLOB),
    "triplets": nx.disjoint_union_all([BLOB] * 3),
    "twin cliques": nx.disjoint_union_all([nx.complete_graph(90)] * 2),
    "barbell": nx.barbell_graph(60, 30),
    "hypercube": nx.hypercube_graph(8),
    "grid": nx.grid_2d_graph(15, 15),
    "tree": nx.balanced_tree(3, 5),
    "clique and a lone node": nx.disjoint_union(nx.complete_graph(150), nx.empty_graph(1)),
    # The strengths span only two eigenvectors, and neither is λ2's.
    "two degrees": nx.disjoint_union_all([nx.random_regular_graph(k, 80, k) for k in (3, 4, 4)]),
    "wheel": nx.wheel_graph(151),
}


def assert_matches_lapack(graph):
    found, matrix, s = solve(graph), graph.adjacency.toarray(), graph.strengths
    assert found.extremes == pytest.approx(np.linalg.eigvalsh(matrix)[[-1, -2, 0]], abs=1e-4)
    if not s.any():
        assert found.modularity is None
        return
    values, vectors = np.linalg.eigh(matrix - np.outer(s, s) / s.sum())
    assert found.modularity.value == pytest.approx(values[-1], abs=1e-4)
    if values[-1] - values[-2] > 1e-5:
        assert found.modularity.error_bound < 1e-3
        assert abs(found.modularity.vector @ vectors[:, -1]) == pytest.approx(1, abs=2e-5)
    elif values[-1] - values[-2] < 1e-12:
        assert found.modularity.error_bound > 1e-3


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs(name):
    assert_matches_lapack(as_graph(AWKWARD[name]))


def symmetric(rng):
    """Small graphs, doubled, joined and multiplied, so that eigenvalues repeat or nearly do."""

    def piece():
        n, seed = int(rng.choice([4, 10, 30, 70])), int(rng.integers(1000))
        shapes = [nx.path_graph, nx.cycle_graph, nx.star_graph, nx.complete_graph, nx.wheel_graph]
        shapes += [lambda n: nx.random_regular_graph(3, n, seed)]
        shapes += [lambda n: nx.gnp_random_graph(n, 3 / n, seed)]
        return nx.to_numpy_array(shapes[rng.integers(len(shapes))](n))

    def bridged(a, b):
        both = block_diag(a, b)
        both[0, -1] = both[-1, 0] = rng.choice([0, 1e-6, 1e-3, 1])
        return both

    a = piece()
    while len(a) <= 128:
        b, unit = piece(), np.eye(len(a))
        a = [
            bridged(a, a),
            bridged(a, b),
            1 - block_diag(1 - a, 1 - b),
            np.block([[a, unit], [unit, 0 * unit]]),
            np.kron(np.eye(3), a) + np.kron(1 - np.eye(3), unit),
        ][rng.integers(5)]
    return a * rng.choice([1, 1, 2, 0.37, 100])


@pytest.mark.parametrize("seeds", [range(80), (224, 482, 1431)], ids=["any", "exhausted early"])
def test_symmetric_graphs(seeds):
    for seed in seeds:
        assert_matches_lapack(as_graph(symmetric(np.random.default_rng(seed))))


@pytest.mark.parametrize(
    "point",
    [
        *(PPM(300, k, x * k) for k in (0.05, 0.9, 5, 70) for x in (-2, 0, 1, 2)),
        PPM(300, 290, 0),
        *(
            REGULAR(300, k, delta)
            for k, delta in ((1, 2), (2, 0), (3, 6), (3, -6), (40, 80), (40, 8))
        ),
        *(POWERLAW(300, 64, delta, 2.2, cutoff) for delta in (-128, 4, 128) for cutoff in (0, 1)),
        POWERLAW(300, 1, 2, 3.5),
    ],
    ids=lambda point: f"{point.curve} delta={point.delta:g}",
)
def test_every_model_from_end_to_end(point):
    for realization in range(4):
        assert_matches_lapack(point.realize("extremes", 0, realization))


@pytest.mark.parametrize("kept_steps", [0, 20])
def test_the_vector_is_the_same_with_little_history(monkeypatch, kept_steps):
    graph = PPM(400, 8, 3).realize("extremes", 0, 0)
    whole = solve(graph).modularity.vector
    monkeypatch.setattr(krylov, "HISTORY_BYTES", kept_steps * 400 * 16)
    assert solve(graph).modularity.vector == pytest.approx(whole, abs=1e-5)


def test_running_out_of_steps_is_an_error(monkeypatch):
    monkeypatch.setattr(krylov, "MAX_STEPS", 12)
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        solve(as_graph(AWKWARD["path"]))


@pytest.mark.parametrize("point", [REGULAR(200, 4, 8), PPM(200, 20, 40)], ids=str)
def test_separate_groups_are_found_perfectly(point):
    row = DETECTION.of(point.realize("detection", 0, 0), point, choose_accuracy(point, 1))
    assert row["modularity_overlap"] == row["bethe_hessian_overlap"] == 1


def test_overlaps_of_large_sparse_graphs_match_independent_values():
    point = PPM(100_000, 5, 5.5)
    row = DETECTION.of(point.realize("detection", 0, 0), point, choose_accuracy(point, 1))
    assert row["bethe_hessian_overlap"] == pytest.approx(0.54, abs=0.03)
    assert row["modularity_overlap"] < 0.2


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("regular", {"k": 8, "c_out": [0, 2]}),
        ("powerlaw", {"c_in": 7, "c_out": 1, "gamma": 2.2, "fixed_s": True, "cutoff": False}),
    ],
)
@pytest.mark.parametrize("measure", ["extremes", "energy"])
def test_stored_rows_replay(tmp_path, model, settings, measure):
    settings = settings | {"n": 200, "measure": measure, "realizations": 3, "quiet": True}
    result = compute.run_study(model, store=tmp_path, **settings)
    assert (
        (0.0 in result["delta"])
        == result["delta_energy"].is_not_null().all()
        == (measure == "energy")
    )
    for row in queries.sql("from realizations", tmp_path).to_dicts():
        values = np.linalg.eigvalsh(ingest.replay(row).adjacency.toarray())
        assert row["lambda_2"] == pytest.approx(values[-2], abs=1e-4)
        assert row["energy"] == (pytest.approx(abs(values).sum()) if measure == "energy" else None)
        assert row["gamma"] == settings.get("gamma")


def test_a_kept_graphs_nodes(computed):
    row = queries.sql("from realizations where k = 20 and delta = 8 and realization = 0", computed)
    graph = ingest.replay(row.row(0, named=True))
    nodes = queries.sql("from nodes where k = 20 and delta = 8 order by node", computed)
    assert nodes["ds"].to_list() == graph.ds.tolist()
    assert (nodes["name"][7], nodes["label"][-1]) == ("7", "1")
    assert abs(nodes["entry"].to_numpy() @ solve(graph).modularity.vector) == pytest.approx(1)
    assert abs(2 * (nodes["found"].to_numpy() == graph.labels).mean() - 1) == pytest.approx(
        row["modularity_overlap"][0]
    )
