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
