import hashlib

import numpy as np
import pytest
from scipy import stats

import compute
import ingest
import queries
from compute.studies.loading import load
from ingest.rows import point_on
from store import InputError

SMALL = [
    ("sbm", {"n": 11, "k": 3, "q": 3, "delta": 4}),
    ("sbm", {"sizes": "2,3,6", "k": 3, "delta": -2}),
    ("sbm", {"sizes": [4, 7], "matrix": "7,1;1,4"}),
    ("dcsbm", {"n": 12, "k": 1.5, "delta": 1, "gamma": 1.5}),
    ("dcsbm", {"k": 2, "delta": 1, "propensities": [1, 3, 0.2, 2, 1.2, 1, 1, 2.5, 0.5, 0.7]}),
]


def point(model, settings):
    return load(model, settings)[0].points[-1]


def probabilities(point):
    run = np.repeat(np.arange(len(point.runs.p)), np.diff(point.runs.starts))
    return point.runs.p[run][:, run] * (1 - np.eye(point.n))


@pytest.mark.parametrize(("model", "settings"), SMALL)
def test_pairs_are_independent_with_their_probabilities(model, settings):
    chosen, draws, rng = point(model, settings), 4000, np.random.default_rng(0)
    upper = np.triu_indices(chosen.n, 1)
    p = probabilities(chosen)[upper]
    assert 2 * p.sum() / chosen.n == pytest.approx(chosen.k)
    present = np.array([chosen.sample(rng).adjacency.toarray()[upper] for _ in range(draws)])
    z = (present - p) / np.sqrt(p * (1 - p))
    assert stats.chi2.sf(draws * np.sum(z.mean(axis=0) ** 2), len(p)) > 1e-4
    products = (z.T @ z)[np.triu_indices(len(p), 1)]
    assert stats.chi2.sf(np.sum(products**2) / draws, len(products)) > 1e-4
    assert point_on(chosen.curve, chosen.delta) == chosen


def test_a_probability_past_one_is_capped():
    chosen = point("dcsbm", {"k": 3, "delta": 0, "propensities": [9, 9, 1, 1, 1, 1, 1, 1]})
    assert probabilities(chosen)[0, 1] == 1
    assert all(chosen.realize("energy", 0, each).adjacency[0, 1] for each in range(30))


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        ("sbm n=90 k=5 q=3", "4e06e2347a66"),
        ("sbm n=90 k=5 sizes=30,60", "92ed855a1556"),
        ("dcsbm n=200 k=4 gamma=2.5", "b075f7a2aa94"),
    ],
)
def test_a_key_means_the_same_graph_for_good(curve, expected):
    """If this fails, stored rows no longer replay. Mend the sampler; never the expected value."""
    matrix = point_on(curve, 3).realize("energy", 1, 0).adjacency.toarray()
    assert hashlib.sha256(matrix.astype("u1").tobytes()).hexdigest()[:12] == expected


def test_a_matrix_is_the_point_at_one():
    chosen = point("sbm", {"sizes": [100, 300], "matrix": [[8, 2], [2, 6]]})
    assert (chosen.curve, chosen.delta) == ("sbm n=400 k=4.625 sizes=100,300 matrix=8,2;2,6", 1)
    assert chosen.probabilities[0] == pytest.approx(
        np.array([[8 / 396, 2 / 400], [2 / 400, 6 * 0.75 / 299]])
    )


def test_thresholds():
    def threshold(model, **settings):
        return point(model, {"k": 9, "delta": 0} | settings).columns["kesten_stigum"]

    assert [threshold("sbm", n=1200, q=q) for q in (2, 3, 5)] == [6, 9, 15]
    phi = np.mean((np.array([1, 1, 4] * 40) / 2) ** 2)
    assert threshold("dcsbm", propensities=[1, 1, 4] * 40) == pytest.approx(6 / np.sqrt(phi))
    delta, shares = threshold("sbm", sizes=[200, 600]), np.array([0.25, 0.75])
    nu = np.sort(np.linalg.eigvals((9 + delta * (np.eye(2) - 0.625)) * shares))
    assert nu[0] ** 2 == pytest.approx(nu[1])


def test_a_power_law_has_its_exponent_and_keeps_the_mean_degree():
    chosen = point("dcsbm", {"n": 200_000, "k": 5, "delta": 10, "gamma": 2.5})
    values, counts = np.unique(chosen.theta, return_counts=True)
    assert np.polyfit(np.log(values[:10]), np.log(counts[:10]), 1)[0] == pytest.approx(
        -2.5, abs=0.01
    )
    assert chosen.runs.p.max() < 1
    assert chosen.realize("extremes", 0, 0).strengths.mean() == pytest.approx(5, abs=0.03)


def test_three_groups_from_the_run_to_the_views(tmp_path):
    settings = {"n": 330, "k": 16, "q": 3, "delta": [0, 45], "realizations": 4, "seed": 1}
    compute.run_study("sbm", store=tmp_path, measure="detection", quiet=True, **settings)
    assert queries.sql("select k_aa, k_ab, threshold from points", tmp_path).row(
        1
    ) == pytest.approx((46, 1, 12))
    overlaps = queries.sql("select delta, overlap from detection", tmp_path).rows()
    assert len(overlaps) == 4
    assert all(overlap > 0.98 if delta else overlap < 0.15 for delta, overlap in overlaps)
    assert set(queries.sql("select found from nodes where delta > 0", tmp_path)["found"]) == {
        0,
        1,
        2,
    }


def test_long_lists_are_kept_in_the_store(tmp_path):
    (tmp_path / "theta.csv").write_text(
        "node;theta\n" + "".join(f"n{i};{1 + i % 3},5\n" for i in range(40))
    )
    settings = {"k": 4, "delta": 2, "propensities": tmp_path / "theta.csv", "realizations": 2}
    compute.run_study("dcsbm", store=(store := tmp_path / "results"), quiet=True, **settings)
    row = queries.sql("from realizations", store).row(0, named=True)
    assert row["curve"].startswith("dcsbm n=40 k=4 propensities=#")
    assert compute.summarize(ingest.replay(row, store))["energy"] == pytest.approx(row["energy"])


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("sbm", {"q": 51}, "cannot form q = 51"),
        ("sbm", {"sizes": "30,60"}, "add up to n = 100"),
        ("sbm", {"n": 99, "q": 3, "delta": 16}, r"from -7.5 to 15"),
        ("sbm", {"delta": None, "k_ab": 1}, "Give delta"),
        ("sbm", {"matrix": "8,2;1,6"}, "symmetric"),
        ("sbm", {"matrix": "8,2;2"}, "not a list or a matrix"),
        ("sbm", {"matrix": "8,2;2,6"}, "Leave out k"),
        ("dcsbm", {}, "gamma or propensities"),
        ("dcsbm", {"propensities": [1, 2, 3]}, "There are 3"),
        ("ppm", {"q": 3}, "parameter of sbm and dcsbm"),
    ],
)
def test_bad_parameters(model, settings, message):
    with pytest.raises(InputError, match=message):
        load(model, {"n": 100, "k": 5, "delta": 0} | settings)
