"""LFR graphs have the degrees, sizes and mixing that were asked for, or are refused."""

import numpy as np
import pytest

import compute
import ingest
import queries
from ingest.models.lfr import LFR
from store import InputError


def check(point, realization=0, slack=0.01):
    graph = point.realize("test", 0, realization)
    a, s, sizes = graph.adjacency, graph.strengths, np.bincount(graph.labels)
    assert a.tocoo().tocsr().nnz == a.nnz
    assert not graph.loops.any()
    assert (1 - graph.ds.sum() / s.sum()) / 2 == pytest.approx(point.delta, abs=slack)
    assert s.mean() == pytest.approx(point.k, rel=0.01)
    assert s.max() <= point.k_max
    assert point.min_size <= sizes.min() <= sizes.max() <= point.max_size
    return graph


@pytest.mark.parametrize("mu", [0, 0.1, 0.5, 0.8, 1])
@pytest.mark.parametrize(
    "settings",
    [
        {"n": 5000, "k": 20},
        {"n": 5000, "k": 5},
        {"n": 1000, "k": 20, "min_size": 10, "max_size": 55},
        {"n": 128, "k": 16, "k_max": 16, "min_size": 32, "max_size": 32},
        {"n": 3000, "k": 8, "k_max": 200, "gamma": 2.5, "beta": 2, "min_size": 50, "max_size": 600},
    ],
    ids=str,
)
def test_the_usual_settings(settings, mu):
    graph = check(LFR(delta=mu, **settings))
    if 0 < mu < 1 and settings["k"] > 8:  # each node's own mixing too
        outside = (graph.strengths - graph.ds) / 2
        assert np.mean(abs(outside - mu * graph.strengths) <= 1) > 0.97


def test_degrees_and_sizes_follow_their_power_laws():
    graph = check(LFR(50_000, 20, 0.3, gamma=2.5, beta=1.5))
    degrees, sizes = np.bincount(graph.strengths.astype(int)), np.bincount(graph.labels)
    assert degrees[20] / degrees[40] == pytest.approx(2**2.5, rel=0.02)
    law = np.arange(20, 101) ** -1.5
    assert np.mean(sizes < 40) == pytest.approx(law[:20].sum() / law.sum(), abs=0.02)


def test_random_settings_are_sampled_or_refused_and_never_fail():
    rng, sampled = np.random.default_rng(0), 0
    for _ in range(250):
        n, low = int(rng.integers(200, 2000)), int(rng.integers(3, 60))
        k, mu = rng.uniform(2, 25), rng.choice([0, 1, *rng.random(6)])
        shape = int(k * rng.uniform(1, 5)) + 1, rng.uniform(1, 3.5), rng.uniform(0, 2.5)
        try:
            point = LFR(n, k, mu, *shape, low, int(low * rng.uniform(1, 8)))
        except InputError:
            continue
        sampled += bool(check(point))
    assert sampled > 100


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mu": 1.5}, "from 0 to 1"),
        ({"k": 60}, "No power law"),
        ({"k": 1}, "No power law"),
        ({"min_size": 5, "max_size": 12}, "too small"),
        ({"min_size": 300, "max_size": 310}, "cannot be cut"),
        ({"k_max": 5000}, "too few nodes"),
        ({"mu": None, "delta": 4}, "not of lfr"),
        ({"mu": None}, "--mu"),
    ],
)
def test_impossible_settings(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        compute.run_study("lfr", store=tmp_path / "x", **{"n": 1000, "k": 20, "mu": 0.2} | settings)
    assert not (tmp_path / "x").exists()


def test_a_run_stores_the_mixing_and_replays(tmp_path):
    options = {"n": 500, "k": 15, "mu": [0.2, 0.9], "realizations": 3, "baseline": 0.9}
    compute.run_study("lfr", methods="leiden", store=tmp_path, quiet=True, **options)
    points = queries.sql("select axis, delta, mixing from points", tmp_path).rows()
    assert points == [("mu", mu, pytest.approx(mu, abs=0.003)) for mu in (0.2, 0.9)]
    row = queries.sql("from realizations limit 1", tmp_path).row(0, named=True)
    assert ingest.replay(row, tmp_path).edges == row["edges"]
    assert 0.2 < queries.sql("select effective from thresholds", tmp_path).item() < 0.9


def test_a_users_own_lfr_keeps_its_name(tmp_path):
    def lfr(rng, n, mu):
        return np.ones((n, n)) - np.eye(n)

    compute.run_study(lfr, n=5, mu=0.1, realizations=1, store=tmp_path, quiet=True)
    row = queries.sql("from realizations", tmp_path).row(0, named=True)
    assert ingest.replay(row, tmp_path).edges == 10
    assert compute.add_theory(tmp_path) == 0
