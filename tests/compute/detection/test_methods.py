"""Each built-in method against its definition, the theory, and published overlaps."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

import compute
import ingest
from compute.detection import METHODS
from compute.detection.blocks import Blocks
from compute.detection.messages import Messages
from compute.detection.scoring import Labelled
from compute.summaries.extra import Replay
from compute.summaries.score import Score
from ingest.components import components
from ingest.convert import as_graph
from ingest.graph import Graph
from ingest.models import MODELS

SBM = MODELS["sbm"]
TOLD = [name for name in METHODS if name != "leiden"]


def scores(name, point, realization=0):
    return Score(name).row(Replay(point, "degrees", 0, realization))


def agreement(one, two):
    return abs(2 * np.mean(one == two) - 1)


@pytest.mark.parametrize("name", TOLD)
@pytest.mark.parametrize(
    ("n", "k", "delta", "q"),
    [
        *((600, 10, delta, 2) for delta in (-20, -18, 18, 20)),
        *((600, 20, -29, 3), (600, 10, 30, 3), (900, 60, -71, 6), (1200, 20, 500, 30)),
        (40, 20, 36, 2),
    ],
)
def test_strong_groups_of_any_number_and_sign(name, n, k, delta, q):
    row = scores(name, SBM(n, k, delta, q))
    assert row["overlap"] > 0.9
    assert row["groups_found"] == q
    assert row["true_parameters"] == (name == "belief_propagation")


@pytest.mark.parametrize("delta", [7.5, -7.5])
def test_the_spectral_methods_are_their_matrices_eigenvectors(delta):
    graph = SBM(700, 5, delta).realize("test", 0, 0)
    giant = components(graph) == np.bincount(components(graph)).argmax()
    graph = Graph(csr_array(graph.adjacency[giant][:, giant]))
    a, s, n = graph.adjacency.toarray(), graph.strengths, graph.n
    r, end = np.sqrt(s @ s / s.sum() - 1), -2 if delta > 0 else 0
    values, vectors = np.linalg.eig(np.block([[a, np.diag(1 - s)], [np.eye(n), 0 * a]]))
    walk = np.linalg.eigh(a / np.sqrt(np.outer(s, s)))
    exact = {
        "adjacency": np.linalg.eigh(a)[1][:, end],
        "modularity": np.linalg.eigh(a - np.outer(s, s / s.sum()))[1][:, max(end, -1)],
        "laplacian": walk[1][:, np.argsort(abs(walk[0]))[-2]],
        "bethe_hessian": np.linalg.eigh(np.diag(s) - np.sign(delta) * r * a)[1][:, int(delta > 0)],
        "non_backtracking": vectors[:n, np.argsort(abs(values))[-2]].real,
    }
    for name, vector in exact.items():
        assert agreement(METHODS[name](graph, 2, np.random.default_rng(0)), vector > 0) > 0.96, name


@pytest.mark.parametrize("name", METHODS)
def test_awkward_graphs_get_some_partition(name):
    graphs = nx.path_graph(2), nx.path_graph(200), nx.star_graph(99), nx.complete_graph(30)
    sparse = nx.disjoint_union(nx.empty_graph(50), nx.complete_graph(4))
    weighted = nx.to_scipy_sparse_array(nx.les_miserables_graph())
    others = sparse, nx.complete_bipartite_graph(9, 30), weighted, weighted * 1e-9, weighted * 1e12
    for graph, q in itertools.product(map(as_graph, (*graphs, *others)), (2, 3, 7)):
        found = METHODS[name](graph, min(q, graph.n), np.random.default_rng(0))
        if found is not None:
            assert found.shape == (graph.n,)
            assert 0 <= found.min() <= found.max() < (graph.n if name == "leiden" else q)


@pytest.mark.parametrize(("k", "delta"), [(3, 4.5), (5, 6), (5, -6)])
def test_belief_propagation_meets_the_theory(k, delta):
    best = compute.predict("ppm", k=k, delta=delta)["overlap"].item()
    for name in ("belief_propagation", "learnt_belief_propagation"):
        found = [scores(name, SBM(50_000, k, delta), at)["overlap"] for at in range(3)]
        assert np.mean(found) == pytest.approx(best, abs=0.015)


def test_belief_propagation_uses_degrees_and_unequal_groups(tmp_path):
    for model, settings in (
        ("dcsbm", {"n": 10_000, "k": 5, "gamma": 2.5, "delta": 4.5}),
        ("sbm", {"sizes": [2000, 3000, 5000], "matrix": "2,20,3;20,2,3;3,3,12"}),
    ):
        methods = ["belief_propagation", "bethe_hessian", "learnt_belief_propagation"]
        options = {"realizations": 2, "seed": 1, "store": tmp_path, "quiet": True}
        true, spectral, learnt = compute.run_study(model, methods=methods, **options, **settings)[
            "overlap"
        ]
        assert true > spectral + 0.02
        assert learnt == pytest.approx(true, abs=0.02)


@pytest.mark.parametrize("c", [[[9, 2], [2, 5]], [[9, 1, 3], [1, 2, 8], [3, 8, 4]]])
def test_messages_on_a_tree_are_the_exact_posterior(c):
    """With so small a θ, the absent edges say nothing."""
    tree, c = as_graph(nx.random_labeled_tree(7, seed=1)), np.array(c, float)
    q, pairs = len(c), tree.edge_list[0]
    prior = np.arange(1, q + 1) / np.arange(1, q + 1).sum()
    states = np.array([*itertools.product(range(q), repeat=7)])
    chances = prior[states].prod(1) * c[states[:, pairs[:, 0]], states[:, pairs[:, 1]]].prod(1)
    exact = np.einsum("s,sia->ia", chances / chances.sum(), np.eye(q)[states])
    messages = Messages(tree.adjacency, np.full(7, 1e-5), np.full((7, q), 1 / q))
    sweep = [messages.sweep(Blocks.of(prior, c), tally=True) for _ in range(8)][-1]
    assert messages.beliefs == pytest.approx(exact, abs=1e-5)
    assert sweep.evidence == pytest.approx(np.log(chances.sum()), abs=1e-4)


def test_karates_factions():
    graph = ingest.read_network("example:karate", labels="club")
    for name in ("adjacency", "modularity", "non_backtracking", "bethe_hessian"):
        found = METHODS[name](graph, 2, np.random.default_rng(0))
        assert agreement(found, graph.membership) == pytest.approx(32 / 34)


@pytest.mark.parametrize(
    ("file", "labels", "published"),
    [
        ("dolphins.graphml", "ground truth", (0.742, 0.806, 0.97)),
        ("polblogs.gml", "value", (0.864, 0.866, 0.91)),
    ],
)
def test_published_overlaps(expected, file, labels, published):
    """Saade, Krzakala and Zdeborová's Table I, and Dall'Amico, Couillet and Tremblay's Table 1."""
    graph = ingest.read_network(expected("networks")[0] / file, labels, largest_component=True)
    best = "tuned_bethe_hessian" if file == "polblogs.gml" else "belief_propagation"
    names = "non_backtracking", "bethe_hessian", best
    for name, value, digits in zip(names, published, (3, 3, 2), strict=True):
        found = METHODS[name](graph, 2, np.random.default_rng(0))
        assert round(agreement(found, graph.membership), digits) >= value, name


def test_overlap_by_hand():
    truth = Labelled.of(as_graph(nx.complete_graph(6), [0, 0, 0, 0, 1, 1]))
    for found, overlap in (
        ([1, 1, 1, 1, 0, 0], 1),
        ([0, 0, 0, 1, 1, 1], 0.75),
        ([0] * 6, 0),
        ([5, 5, 5, 3, 2, 2], 0.75),
        ([0, 1, 2, 3, 4, 5], 0),
    ):
        assert truth.overlap(np.array(found)) == pytest.approx(overlap)


def test_adjusted_mutual_information_averages_zero_over_every_shuffle():
    truth = Labelled.of(as_graph(nx.complete_graph(7), [0, 0, 0, 0, 1, 1, 2]))
    shuffles = set(itertools.permutations([0, 0, 0, 1, 1, 2, 3]))
    found = [truth.adjusted_mutual_information(np.array(each)) for each in shuffles]
    assert np.mean(found) == pytest.approx(0, abs=1e-9)
    assert truth.adjusted_mutual_information(np.array([2, 2, 2, 2, 0, 0, 1])) == 1
    assert truth.adjusted_mutual_information(np.arange(7)) == 0


def test_hundreds_of_random_groups_earn_nothing():
    truth = Labelled.of(SBM(5000, 5, 8).realize("test", 0, 0))
    found = np.random.default_rng(0).integers(700, size=5000)
    assert truth.overlap(found) == 0
    assert abs(truth.adjusted_mutual_information(found)) < 0.003
