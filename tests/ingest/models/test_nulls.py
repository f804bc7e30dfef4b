import hashlib
import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats

from ingest.models.nulls import Null
from ingest.network import Network
from store import InputError


def network(graph, weighted=False):
    matrix = nx.to_scipy_sparse_array(graph, weight="weight" if weighted else None, dtype=float)
    return Network(sparse.csr_array(matrix), weighted=weighted)


def draws(null, count):
    rng = np.random.default_rng(0)
    return [null.sample(rng).adjacency.toarray() for _ in range(count)]


@pytest.mark.parametrize("kind", ["degree", "er"])
def test_every_allowed_graph_is_equally_likely(kind):
    graph = nx.Graph(
        [(0, 1), (1, 2), (2, 3), (3, 4), (1, 5), (1, 3)][: 6 if kind == "degree" else 3]
    )
    n, degrees = len(graph), [degree for _, degree in graph.degree]
    allowed = [
        pairs
        for pairs in itertools.combinations(itertools.combinations(range(n), 2), len(graph.edges))
        if kind == "er" or np.bincount(np.ravel(pairs), minlength=n).tolist() == degrees
    ]
    found = Counter(
        tuple(zip(*np.triu(a).nonzero(), strict=True))
        for a in draws(Null(network(graph), kind), 2000)
    )
    assert set(found) == set(allowed)
    assert stats.chisquare([*found.values()]).pvalue > 1e-4


def test_each_null_keeps_what_it_names():
    karate = nx.karate_club_graph()
    own = nx.to_numpy_array(karate)
    (degree,) = draws(Null(network(karate), "degree"), 1)
    (shuffled,) = draws(Null(network(karate, True), "shuffled-weights"), 1)
    (strengths,) = draws(Null(network(karate, True), "strengths"), 1)
    assert (degree.sum(axis=1) == (own > 0).sum(axis=1)).all()
    assert ((shuffled > 0).sum(axis=1) == (own > 0).sum(axis=1)).all()
    assert sorted(shuffled.ravel()) == sorted(own.ravel())
    assert (strengths.sum(axis=1) == own.sum(axis=1)).all()
    for matrix in (degree, shuffled, strengths):
        assert matrix.trace() == 0
        assert (matrix == matrix.T).all()
        assert np.mean(matrix[own > 0] > 0) < 0.7


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("degree", "5921dba1f39d"),
        ("er", "c308cb13d409"),
        ("shuffled-weights", "09a97f93bef3"),
        ("strengths", "99a1ff540d19"),
    ],
)
def test_a_key_means_the_same_graph_for_good(kind, expected):
    """If this fails, stored rows no longer replay. Mend the sampler; never the expected value."""
    graph = nx.Graph((i, (i + step) % 20, {"weight": step}) for step in (1, 3) for i in range(20))
    matrix = (
        Null(network(graph, kind != "degree"), kind).realize("energy", 1, 0).adjacency.toarray()
    )
    assert hashlib.sha256(matrix.astype("u1").tobytes()).hexdigest()[:12] == expected


@pytest.mark.parametrize(
    ("kind", "weighted", "message"),
    [
        ("degree", True, "Use er or shuffled-weights or strengths"),
        ("strengths", False, "without --weighted"),
        ("strengths", True, "must be whole"),
        ("degrees", False, "Did you mean 'degree'"),
    ],
)
def test_a_null_that_does_not_suit(kind, weighted, message):
    with pytest.raises(InputError, match=message):
        Null(network(nx.Graph([(0, 1, {"weight": 0.5})]), weighted), kind)


def test_every_connected_graph_with_these_sides_is_equally_likely():
    graph = nx.Graph([(0, 3), (0, 4), (0, 5), (1, 4), (1, 6), (2, 6), (2, 7), (8, 9), (8, 10)])
    graph = nx.convert_node_labels_to_integers(graph, ordering="sorted")
    graph, degrees = nx.compose(nx.empty_graph(11), graph), sorted(graph.degree)
    allowed = {
        (*pairs, (8, 9), (8, 10))
        for pairs in itertools.combinations(itertools.product(range(3), range(3, 8)), 7)
        if sorted(nx.Graph(pairs).degree) == degrees[:8] and nx.is_connected(nx.Graph(pairs))
    }
    null = Null(network(graph))
    found = Counter(tuple(zip(*np.triu(a).nonzero(), strict=True)) for a in draws(null, 1500))
    assert (null.kind, set(found)) == ("two-mode", allowed)
    assert stats.chisquare([*found.values()]).pvalue > 1e-4


def top(a):
    return np.linalg.eigvalsh(a - np.outer(a.sum(0), a.sum(0) / a.sum()))[-1]


def flagged(graph):
    own = network(graph)
    return top(own.adjacency.toarray()) > max(map(top, draws(Null(own), 19))) + 1e-9


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: nx.bipartite.random_graph(6, 50, 0.3, seed),
        lambda seed: nx.bipartite.random_graph(10, 70, 0.06, seed),
        lambda seed: nx.bipartite.random_graph(40, 40, 0.04, seed),
        lambda seed: nx.random_labeled_tree(60, seed=seed),
        lambda seed: nx.random_labeled_rooted_forest(60, seed=seed),
    ],
    ids=["connected", "lopsided pieces", "even pieces", "tree", "forest"],
)
def test_random_two_mode_graphs_are_flagged_no_more_often_than_the_level(make):
    assert stats.binom.sf(sum(flagged(make(seed)) for seed in range(50)) - 1, 50, 0.05) > 0.01


def test_two_mode_groups_are_seen_even_if_they_are_apart():
    apart = nx.disjoint_union_all(nx.bipartite.random_graph(8, 30, 0.3, seed) for seed in (0, 1))
    assert flagged(apart)
    assert flagged(nx.compose(apart, nx.Graph([(0, 50), (1, 60)])))
    with pytest.raises(InputError, match="odd cycle"):
        Null(network(nx.cycle_graph(5)), "two-mode")
