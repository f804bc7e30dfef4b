"""A user's own method, and the store's side of scoring."""

from functools import partial

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import compute
import queries
from compute.detection.own import as_partition
from store import InputError, Store
from store.errors import UserError
from store.merge import merge
from store.remove import remove, select


@pytest.fixture
def run(tmp_path):
    def run(methods, model="ppm", **settings):
        given = {"n": 200, "k": 10, "delta": [0, 18], "realizations": 4} if model == "ppm" else {}
        options = {"store": tmp_path / "results", "quiet": True, "seed": 1, "methods": methods}
        return compute.run_study(model, **given | options | settings)

    return run


def fluid(graph, groups):
    return nx.community.greedy_modularity_communities(graph.to_networkx(), best_n=groups, cutoff=2)


def spins(graph):
    return np.sign(np.linalg.eigh(graph.adjacency.toarray())[1][:, -2] + 1e-12)


def walktrap(graph, steps=4, n_clusters=None):
    return graph.to_igraph().community_walktrap(steps=steps).as_clustering(n_clusters)


def cheat(graph):
    assert graph.labels is None
    assert graph.names is None
    return np.arange(graph.n) >= graph.n // 2


def first_neighbour(graph):
    a = graph.adjacency
    return a.indices[np.minimum(a.indptr[:-1], a.nnz - 1)] % 2


def test_each_kind_of_answer_is_scored_and_the_labels_do_not_leak(run):
    rows = run([fluid, spins, walktrap, cheat, first_neighbour]).filter(delta=18)
    overlaps = dict(rows.select("method", "overlap").rows())
    assert min(overlaps[name] for name in ("fluid", "spins", "walktrap")) > 0.95
    assert max(overlaps["cheat"], overlaps["first_neighbour"]) < 0.2
    assert rows["groups_found"].to_list() == [2] * 5
    assert (rows["seconds"] > 0).all()


def test_only_a_parameter_that_asks_for_it_gets_the_number_of_groups(run):
    def cut(graph, q=3, k=5):
        return np.arange(graph.n) % (q * k)

    rows = run([cut, partial(cut, q=4), lambda graph: [0] * graph.n], delta=18)
    assert sorted(rows["groups_found"]) == [1, 10, 20]


def test_the_ways_to_name_groups():
    clustering = igraph.VertexClustering(igraph.Graph(4), [0, 0, 1, 1])
    for given in (
        *([-1, -1, 1, 1], ["a", "a", "b", "b"], np.array([[0.0], [0.0], [2.0], [2.0]])),
        *({0: "x", 1: "x", 2: "y", 3: "y"}, iter([{0, 1}, {2, 3}]), [[0, 1], [], range(2, 4)]),
        *(clustering, pd.Series({3: 1, 0: 0, 2: 1, 1: 0}), {"a": [0, 1], "b": [2, 3]}),
        [(2, "y"), (0, "x"), (1, "x"), (3, "y")],
    ):
        assert as_partition(given, 4).tolist() == [0, 0, 1, 1]
    assert as_partition([{1, 2}], 4).tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "gave None"),
        ([0, 1], "shape"),
        (np.linspace(0, 1, 200), "fractions"),
        ([{0, 1}, {1, 2}], "node 1 in two groups"),
        ([{200}], "nodes 0 to 199"),
    ],
)
def test_a_bad_answer_is_refused_before_the_store_is_made(run, tmp_path, given, cause):
    with pytest.raises(UserError, match=cause):
        run({"mine": lambda graph: given})
    assert not (tmp_path / "results").exists()


def test_bad_requests(run, tmp_path):
    def unlabelled(rng):
        return nx.path_graph(9)

    with pytest.raises(InputError, match="bethe_hessian"):
        run("bethe")
    with pytest.raises(InputError, match="must take a graph"):
        run({"mine": lambda graph, groups, more: 0})
    with pytest.raises(InputError, match="no true groups"):
        run("leiden", unlabelled)
    with pytest.raises(InputError, match="seeks up to 1,000"):
        run("adjacency", "lfr", n=10**5, k=10, mu=0.3)
    assert not (tmp_path / "results").exists()


def test_methods_are_filled_in_on_the_same_graphs_and_resume(run, tmp_path):
    store = tmp_path / "results"
    run(None, measure="extremes")
    first = run("modularity,leiden")
    assert run(["modularity", "leiden"]).equals(first)
    later = compute.add_scores([spins], store=store, quiet=True)
    assert later["realizations"].to_list() == [4, 4]
    text = """
        select count(*), max(abs(overlap - modularity_overlap)) filter (method = 'modularity')
        from realizations join scores using (curve, delta, measure, seed, realization)
        where delta = 18
    """
    assert queries.sql(text, store).row(0) == (12, pytest.approx(0, abs=0.011))
    assert queries.sql("select count(*) from realizations", store).item() == 8
    found = queries.sql("select signal from thresholds where effective < 18", store)["signal"]
    assert {"spins_overlap", "leiden_overlap"} < set(found)


def test_a_seeded_score_repeats_whatever_runs_beside_it(run, tmp_path):
    def noisy(graph):
        return np.random.randint(2, size=graph.n)

    one = run([noisy, "leiden", "belief_propagation"]).drop("seconds")
    two = run(["belief_propagation", "leiden", noisy], store=tmp_path / "other", workers=2)
    assert np.allclose(one["ami"], two["ami"], atol=1e-12)


def test_namesakes_stay_apart(run):
    rows = run({"leiden": spins}, delta=18)
    assert rows["label"].to_list() == ["leiden"]
    rows = run("leiden", delta=18)
    assert rows["method"].to_list() == ["leiden"] * 2
    assert sorted(map(len, rows["label"])) == [6, 13]


def test_the_measure_detection_scores_both_ends(run, tmp_path):
    assert "modularity_lambda" in run(None, measure="detection", delta=-18).columns
    text = "select min(overlap), min(ami), count(*) from detection"
    assert queries.sql(text, tmp_path / "results").row(0) > (0.95, 0.9, 2)
    text = "select least(avg(modularity_overlap), avg(bethe_hessian_overlap)) from realizations"
    assert queries.sql(text, tmp_path / "results").item() > 0.95


def test_scores_are_merged_and_removed_with_their_graphs(run, tmp_path):
    run("adjacency")
    merge(copy := Store.at(tmp_path / "copy"), [Store.open(tmp_path / "results")])
    remove(copy, select(copy, "delta = 0").rows)
    assert queries.sql("select delta, count(*) from scores group by 1", copy.root).rows() == [
        (18, 4)
    ]


def test_the_command_prints_the_scores(python, tmp_path):
    (tmp_path / "mine.py").write_text("def one(graph):\n    return [0] * graph.n")
    options = "ppm", "--n=300", "--k=10", "--delta=20", "--realizations=2", "--seed=1"
    out = python("-m", "compute.run", *options, "--method=belief_propagation,mine:one").stdout
    rows = [line.split() for line in out.splitlines()]
    assert ["20", "belief_propagation*", "2", "1.000"] in [row[:4] for row in rows]
    assert ["one", "2", "0.000"] in [row[:3] for row in rows]


def test_the_labels_weight_is_spread_over_the_spectrum(run, tmp_path):
    run(None, measure="eigenvectors", n=100, k=20, delta=36)
    text = "select sum(weight), arg_max(low, weight), max(weight) from label_spectrum"
    total, place, most = queries.sql(text, tmp_path / "results").row(0)
    assert total == pytest.approx(1)
    assert place > 11
    assert most > 0.9
    best = queries.sql("from best_eigenvector", tmp_path / "results").row(0, named=True)
    assert (best["overlap"], best["rank"]) == (pytest.approx(1), 2)
