import hashlib

import numpy as np
import pytest
from scipy import stats

import ingest
from ingest.models.ppm import PlantedPartition
from ingest.rows import point_on
from store import InputError

KEY = {"curve": "ppm n=100 k=5", "delta": 4, "measure": "energy", "seed": 1, "realization": 0}


def fingerprint(graph):
    pairs = np.argwhere(np.tril(graph.adjacency.toarray())).astype("<i8")
    return graph.edges, hashlib.sha256(pairs.tobytes()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, (295, "b82adbb831155842")),
        ({"measure": "precise", "realization": 12345}, (248, "41894aa7eb8adc26")),
        (
            {"curve": "ppm n=1000 k=50", "delta": -0.2, "seed": 9007199254740991},
            (24946, "ff094c68d1e2b7c8"),
        ),
        ({"curve": "ppm n=6 k=2.5", "delta": 3}, (6, "0a2816c5cea0203b")),
    ],
)
def test_a_key_means_the_same_graph_for_good(change, expected):
    """If this fails, stored rows no longer replay. Mend the sampler; never the expected value."""
    assert fingerprint(ingest.replay(KEY | change)) == expected


@pytest.mark.parametrize(
    "change",
    [{"delta": 4.0000001}, {"measure": "precise"}, {"seed": 2**32 + 1}, {"realization": 1}],
)
def test_every_part_of_the_key_changes_the_graph(change):
    first, second = (ingest.replay(row).adjacency for row in (KEY, KEY | change))
    assert first.multiply(second).nnz < first.nnz / 4


@pytest.mark.parametrize(("k", "delta"), [(3, 2), (3, -5), (6, 1), (0.2, 0)])
def test_pairs_are_independent_with_their_probabilities(k, delta):
    point, draws = PlantedPartition(10, k, delta), 4000
    i, j = np.triu_indices(10, 1)
    p = np.where(i // 5 == j // 5, (k + delta / 2) / 8, (k - delta / 2) / 10)
    present = np.array(
        [point.realize("energy", 0, r).adjacency.toarray()[i, j] for r in range(draws)]
    )
    z = (present - p) / np.sqrt(p * (1 - p))
    assert stats.chi2.sf(draws * np.sum(z.mean(axis=0) ** 2), len(p)) > 1e-4
    products = (z.T @ z)[np.triu_indices(len(p), 1)]
    assert stats.chi2.sf(np.sum(products**2) / draws, len(products)) > 1e-4


def test_graphs_are_simple_and_symmetric():
    rng = np.random.default_rng(0)
    for _ in range(50):
        n = 2 * rng.integers(2, 40)
        k = rng.uniform(0.1, (n - 2) / 2)
        graph = PlantedPartition(n, k, rng.uniform(-2, 2) * k).sample(rng)
        matrix = graph.adjacency.toarray()
        assert np.isin(matrix, (0, 1)).all()
        assert (matrix == matrix.T).all()
        assert matrix.trace() == 0
        assert graph.labels.tolist() == [0] * (n // 2) + [1] * (n // 2)


def test_probabilities_of_zero_and_one():
    same = np.kron(np.eye(2), np.ones((4, 4)))
    for k, delta, expected in ((3, 6, same - np.eye(8)), (4, -8, 1 - same)):
        graph = PlantedPartition(8, k, delta).realize("energy", 0, 0)
        assert (graph.adjacency.toarray() == expected).all()


def test_a_million_nodes_need_no_dense_matrix():
    graph = PlantedPartition(10**6, 4, 2).realize("energy", 0, 0)
    assert graph.edges == pytest.approx(2e6, abs=5 * np.sqrt(2e6))
    assert graph.ds.mean() == pytest.approx(1, abs=0.015)


def test_a_curve_has_one_spelling():
    point = PlantedPartition(100.0, 5.0, -0.0)
    assert point.curve == "ppm n=100 k=5"
    assert point_on(point.curve, 0) == point


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((1, 2), "named=True"),
        (KEY | {"seed": None}, "lacks seed"),
        (KEY | {"source": "a.csv"}, "imported"),
    ],
)
def test_replay_says_why_it_cannot(row, message):
    with pytest.raises(InputError, match=message):
        ingest.replay(row)
