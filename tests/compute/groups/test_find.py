"""`find_groups`: the number of groups, and whether what it says of them holds."""

import networkx as nx
import numpy as np
import pytest

import compute
import ingest
from benchmarks.groups import nmi, random_graph, sample
from compute.detection.scoring import Labelled
from compute.studies.loading import load
from ingest.graph import Graph
from ingest.models import MODELS
from store import InputError

SBM, LFR = MODELS["sbm"], MODELS["lfr"]


def of_matrix(sizes, matrix):
    return load("sbm", {"sizes": sizes, "matrix": matrix})[0].points[0]


def said(found):
    return " ".join(repr(found).split())


@pytest.mark.parametrize(
    ("point", "kind", "ami"),
    [
        (SBM(400, 12, -20), "disassortative", 0.9),
        (SBM(1500, 12, -16, 3), "disassortative", 0.8),
        (SBM(1000, 10, 30, 4), "assortative", 0.9),
        (SBM(2000, 16, 600, 50), "assortative", 0.99),
        (SBM(60, 25, 35), "assortative", 0.99),
        (LFR(2000, 20, 0.6), "assortative", 0.97),
        (of_matrix([600, 600, 1000], "2,28,3;28,2,3;3,3,16"), "mixed", 0.7),
        (of_matrix([600] * 4, "26,6,1,1;6,26,1,1;1,1,26,6;1,1,6,26"), "assortative", 0.7),
    ],
    ids=lambda each: getattr(each, "curve", ""),
)
def test_planted_groups(point, kind, ami):
    found = compute.find_groups(graph := sample(point))
    assert (found.groups, found.facts["kind"]) == (len(graph.groups), kind)
    assert found.facts["ami"] > ami
    assert ("disassortative" in said(found)) == (kind != "assortative")
    assert (
        sum(found.columns["inside_edges"]) + sum(found.columns["outside_edges"]) / 2 == graph.edges
    )


@pytest.mark.parametrize("sizes", [[200, 60, 15], [100, 30, 10], [400, 200, 100, 50, 25]], ids=str)
def test_a_small_group_beside_large_ones(sizes):
    graph = nx.random_partition_graph(sizes, 0.5, 0.005, seed=0)
    for groups in (None, len(sizes)):
        found = compute.find_groups(graph, groups)
        assert found.columns["size"] == sizes
        assert min(found.columns["confidence"]) > 0.95
        assert min(found.columns["margin"]) > 1


def test_a_forced_division_of_noise_is_given_no_margin():
    found = compute.find_groups(nx.gnm_random_graph(300, 1500, seed=1), groups=2)
    assert (found.columns["margin"], found.facts["kind"]) == ([None, None], None)
    assert "do not support this division" in said(found)


def test_faint_groups_their_confidence_and_their_margin():
    found = compute.find_groups(graph := sample(SBM(10_000, 5, 6)))
    assert found.groups == 2
    assert Labelled.of(graph).overlap(found.labels) > 0.68
    assert found.columns["margin"] == pytest.approx([6 / (2 * 5**0.5)] * 2, abs=0.04)
    assert np.array_equal(found.labels < 0, graph.strengths == 0)
    right = np.mean((found.labels == graph.labels)[abs(found.confidence - 0.9) < 0.05])
    assert max(right, 1 - right) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("point", [SBM(2000, 8, 12), LFR(2000, 20, 0.5)], ids=str)
def test_thinning_bears_out_the_edges_to_spare(point):
    found = compute.find_groups(graph := sample(point))
    spare = np.median(found.columns["spare_share"])
    pairs = np.random.default_rng(0).permutation(graph.edge_list[0])
    for loss, lasts in ((spare - 0.1, True), (spare + 0.15, False)):
        thin = compute.find_groups(Graph.from_edges(graph.n, pairs[int(loss * len(pairs)) :]))
        assert (thin.groups > found.groups / 2) == lasts


@pytest.mark.parametrize("kind", ["Erdős–Rényi", "power law 2.1", "power law 2.5", "two-mode"])
def test_a_random_graph_is_one_group(kind):
    rng = np.random.default_rng(0)
    graphs = [random_graph(kind, n, k, rng) for n in (100, 300, 1500) for k in (3, 5, 10, 20)]
    assert [compute.find_groups(graph).groups for graph in graphs] == [1] * 12


@pytest.mark.parametrize(("kind", "n", "k"), [("two-mode", 60, 20), ("Erdős–Rényi", 30, 20)])
def test_a_dense_random_graph_is_one_group(kind, n, k):
    rng = np.random.default_rng(0)
    assert (
        sum(compute.find_groups(random_graph(kind, n, k, rng)).groups > 1 for _ in range(40)) <= 2
    )


def test_groups_below_the_threshold_are_not_found_and_the_reading_says_why():
    found = compute.find_groups(sample(SBM(3000, 5, 3.5)))
    assert found.groups == 1
    assert "No groups were found" in said(found)
    assert "no method can be expected to find it" in said(found)
    assert found.facts["label_margins"] == pytest.approx([0.78] * 2, abs=0.07)


@pytest.mark.parametrize(
    "graph",
    [
        *(nx.path_graph(2), nx.path_graph(3), nx.complete_graph(30), nx.star_graph(300)),
        *(nx.complete_bipartite_graph(9, 30), nx.gnp_random_graph(80, 0.9, seed=1)),
        nx.disjoint_union_all([nx.path_graph(2)] * 50),
    ],
    ids=str,
)
def test_plain_graphs_are_one_group_unless_more_are_asked_for(graph):
    assert compute.find_groups(graph).groups == 1
    for groups in {2, min(len(graph), 5), len(graph)}:
        found = compute.find_groups(graph, groups)
        assert found.groups == len(set(found.labels)) == groups
        assert "As you asked" in said(found)
        assert ((found.confidence >= 0) & (found.confidence <= 1)).all()


def test_a_two_mode_networks_groups_span_its_sides():
    rows = np.kron([[0, 1], [1, 0]], 2 + 30 * np.eye(3, dtype=int))
    point = of_matrix([200] * 3 + [400] * 3, ";".join(",".join(map(str, row)) for row in rows))
    graph = sample(point)
    found = compute.find_groups(Graph(graph.adjacency, graph.labels % 3))
    assert (found.groups, found.facts["two_mode"]) == (3, True)
    assert found.facts["ami"] > 0.8
    assert "two-mode" in said(found)


def test_components():
    graph = nx.disjoint_union_all([*(nx.complete_graph(n) for n in (9, 12, 6)), nx.empty_graph(2)])
    found = compute.find_groups(graph)
    assert found.labels.tolist() == [1] * 9 + [0] * 12 + [2] * 6 + [-1] * 2
    assert "disconnected, in 3 components" in said(found)
    assert found.facts["modularity"] == pytest.approx(
        nx.community.modularity(graph, nx.connected_components(graph))
    )


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_weights_count_only_when_asked_for_and_their_unit_never(scale):
    graph, rng = sample(SBM(400, 20, 0)), np.random.default_rng(0)
    pairs = graph.edge_list[0]
    weights = scale * rng.lognormal(0, 0.5, len(pairs))
    assert (
        compute.find_groups(Graph.from_edges(400, pairs, None, weights), weighted=True).groups == 1
    )
    weights[np.ptp(graph.labels[pairs], axis=1) == 0] *= 8
    weighted = Graph.from_edges(400, pairs, graph.labels, weights)
    assert compute.find_groups(weighted).groups == 1
    assert compute.find_groups(weighted, weighted=True).facts["ami"] > 0.9


def test_the_labels_play_no_part_and_a_seed_repeats():
    graph = sample(SBM(900, 8, 16, 3))
    for seed in (None, 7):
        one, two = (compute.find_groups(x, seed=seed) for x in (graph, graph.adjacency))
        assert np.array_equal(one.labels, two.labels)
        assert np.array_equal(one.confidence, two.confidence, equal_nan=True)


def test_a_method_places_the_nodes():
    def halves(graph):
        return np.arange(graph.n) % 2

    graph = sample(SBM(600, 12, 27, 3))
    for method in ("modularity", "belief_propagation", "leiden"):
        found = compute.find_groups(graph, method=method)
        assert (found.groups, found.facts["method"]) == (3, method)
        assert found.facts["ami"] > 0.9
    arbitrary = compute.find_groups(graph, method=halves)
    assert "do not support this division" in said(arbitrary)
    assert np.nanmean(arbitrary.confidence) < 0.6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": 0}, "groups"),
        ({"groups": 35}, "Use 1 to 34"),
        ({"method": "louvain"}, "leiden"),
        ({"method": "leiden", "groups": 2}, "chooses the number"),
        ({"wieghted": True}, "wieghted"),
    ],
)
def test_bad_requests(options, cause):
    with pytest.raises(InputError, match=cause):
        compute.find_groups(nx.karate_club_graph(), **options)


def test_a_notebook_gets_the_same_reading_and_names_stay_text():
    graph = nx.karate_club_graph()
    graph.name = "<b>"
    page = compute.find_groups(graph)._repr_html_()
    assert "&lt;b&gt;: 34 nodes" in page
    assert "divides into 2 groups, of 18 and 16 nodes" in page


@pytest.mark.parametrize(
    ("file", "labels", "least"),
    [("polblogs.gml", "value", 0.7), ("dolphins.graphml", "ground truth", 0.85)],
)
def test_real_networks(expected, file, labels, least):
    graph = ingest.read_network(expected("networks")[0] / file, labels, largest_component=True)
    found = compute.find_groups(graph)
    assert sum(found.columns["size"][2:]) <= 4  # four blogs hang from the rest by one link
    assert nmi(graph.membership, found.labels) > least
