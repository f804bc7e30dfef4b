"""The cavity theory against exact values, sampled trees and measured graphs."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import compute
import queries
from benchmarks import cavity
from store import InputError

LIMITS = pl.read_csv(Path(__file__).parent / "ppm-limit.csv", infer_schema_length=None)


def findings(root, name):
    return pl.read_csv(root / "docs" / "findings" / f"{name}.csv", infer_schema_length=None)


@pytest.mark.parametrize("k", LIMITS["k"].unique())
def test_the_limit_is_the_reference(k):
    expected = LIMITS.filter(pl.col("k") == k)
    found = compute.predict("ppm", k=k, delta=expected["delta"].to_list())
    for name in ("delta_energy", "energy_per_node"):
        assert found[name].to_list() == pytest.approx(expected[name].to_list(), abs=2e-4)


@pytest.mark.parametrize("k", [0.5, pytest.param(5, marks=pytest.mark.slow)])
def test_the_series_begins_as_cycles_and_paths_with_sampled_trees_say(k):
    sampled, error = cavity.sampled_terms(k, trees=20_000)
    assert (abs(cavity.predicted_terms(k)[0] - sampled) < 4 * error).all()
    assert error[0] < 0.02 * abs(sampled[0])


def test_a_very_sparse_graph_is_nearly_a_matching():
    """Paths of three nodes are the first to differ from their edges, by 2√2 - 4."""
    k = 0.002
    row = compute.predict("ppm", k=k, delta=k).row(0, named=True)
    assert row["energy_per_node"] == pytest.approx(k + (2 * 2**0.5 - 4) * k * k / 2, rel=1e-4)
    assert row["delta_energy"] == pytest.approx((2 - 2**0.5) * (k / 2) ** 2, rel=0.01)


def test_a_dense_graph_follows_the_smooth_theory_and_the_papers_outlier(computed):
    deltas = [30, 200, 2000]
    found = compute.predict("ppm", k=1000, delta=deltas)
    text = "select delta_energy_smooth(1000, d) from unnest(?) as grid(d)"
    smooth = queries.sql(text, computed, [deltas]).to_series().to_list()
    assert found["delta_energy"].to_list() == pytest.approx(smooth, rel=0.02)
    assert found["lambda_2"].to_list() == [
        None,
        pytest.approx(110, 2e-4),
        pytest.approx(1001, 2e-4),
    ]


@pytest.mark.parametrize("n", [None, 300])
@pytest.mark.parametrize(("model", "own"), [("ppm", {}), ("sbm", {"q": 3})])
def test_the_slope_is_the_derivative(model, own, n):
    found = compute.predict(model, n=n, k=20, delta=[-11.99, -12, -12.01], **own)
    assert found["slope"][1] == pytest.approx(np.gradient(found["delta_energy"], 0.01)[1], rel=1e-3)


def test_the_papers_main_figure_is_met_at_every_point(root):
    measured = findings(root, "delta_energy").filter(model="ppm")
    for (n, k), rows in measured.group_by("n", "k"):
        found = compute.predict("ppm", n=n, k=k, delta=rows["delta"].to_list())
        miss = (found["delta_energy"] - rows["delta_energy"]).abs()
        assert (miss <= 4 * rows["delta_energy_se"] + 0.004 * rows["delta_energy"].abs()).all()
        energy_miss = n * found["energy_per_node"][0] - rows["energy"][0]
        assert abs(energy_miss) < 4 * rows["energy_se"][0] + 0.05


@pytest.mark.parametrize("k", [5, 10])
def test_the_second_eigenvalue_of_a_large_graph(root, k):
    rows = findings(root, "second_eigenvalue").filter(model="ppm", n=10**5, k=k)
    found = compute.predict("ppm", n=10**5, k=k, delta=rows["delta"].to_list())
    miss = (found["lambda_2"] / rows["lambda_2_abs"] - 1).abs()
    assert miss.filter(rows["lambda_2_abs"] > 1.05 * rows["lambda_2_abs"][0]).max() < 0.005
    assert miss.max() < 0.01


@pytest.mark.parametrize(
    ("model", "settings", "allowance"),
    [
        ("ppm", {"n": 300, "k": 5, "delta": "-8:0:2"}, 0.01),
        ("sbm", {"n": 300, "k": 5, "q": 3, "delta": "0:9:2.25"}, 0.01),
        ("dcsbm", {"k": 5, "propensities": [1, 1, 4] * 100, "delta": "0:6:1.5"}, 0.02),
        ("regular", {"n": 200, "k": 6, "delta": "-12,0,8,12", "realizations": 400}, 0.02),
    ],
)
def test_each_model_meets_its_measurement(tmp_path, model, settings, allowance):
    """The allowance is for the terms in 1/n that the theory lacks."""
    found = compute.run_study(
        model, store=tmp_path, seed=1, quiet=True, **{"realizations": 60} | settings
    )
    miss = (found["delta_energy"] - found["theory_cavity"]).abs()
    assert miss.count() == len(found)
    assert (miss <= 4 * found["delta_energy_se"] + allowance).all()
    assert found["theory_cavity"].abs().max() > 8 * found["delta_energy_se"].max()
    assert queries.sql(cavity.VARIATION, tmp_path)["cavity"][0] < 0.03


def test_the_density_of_a_sparse_graph(tmp_path):
    settings = {"n": 600, "k": 2, "delta": 0, "measure": "energy", "realizations": 300}
    compute.run_study("ppm", store=tmp_path, seed=1, quiet=True, **settings)
    assert queries.sql(cavity.VARIATION, tmp_path)["cavity"].item() < 0.01


@pytest.mark.parametrize(
    ("model", "settings", "why"),
    [
        ("ppm", {"k": 5, "delta": -10}, "diverges"),
        ("ppm", {"n": 20, "k": 3, "delta": 1}, "n of at least 50"),
        ("sbm", {"sizes": "100,300", "k": 5, "delta": 1}, "equal size"),
        ("dcsbm", {"gamma": 2.5, "k": 5, "delta": 1}, "Give n"),
        ("powerlaw", {"n": 512, "gamma": 2.5, "k": 4, "delta": 0}, "none has been derived"),
    ],
)
def test_with_no_theory_the_value_is_null_and_says_why(model, settings, why):
    (row,) = compute.predict(model, **settings).to_dicts()
    assert row["delta_energy"] is None
    assert why in row["note"]


def test_the_command_needs_no_store(python, tmp_path):
    assert "-0.4498" in python("-m", "compute.run", "predict", "ppm", "--k=5", "--delta=8").stdout
    assert not any(tmp_path.iterdir())
    with pytest.raises(InputError, match="For n = ∞ and k = 5, use delta from -10 to 10"):
        compute.predict("ppm", k=5, delta=11)


@pytest.mark.parametrize(("k", "delta"), [(2, 3.6), (5, 4), (5, 5), (5, -8), (50, 18), (3, 6)])
def test_the_best_overlap_is_that_of_belief_propagation_on_sampled_trees(k, delta):
    rng, size, epsilon = np.random.default_rng(0), 100_000 // k, min(abs(delta) / (2 * k), 1 - 1e-9)
    fields, signs = np.full(size, 20.0), []
    for _ in range(70):
        roots = np.repeat(np.arange(size), degrees := rng.poisson(k, size))
        sides = np.where(rng.random(len(roots)) < (1 + epsilon) / 2, 1, -1)
        sent = sides * rng.choice(np.arctanh(epsilon * np.tanh(fields)), len(roots))
        fields = np.bincount(roots, sent, size)
        signs.append(np.sign(fields[degrees > 0]).mean())
    found = compute.predict("ppm", k=k, delta=delta)["overlap"].item()
    assert found == pytest.approx(np.mean(signs[40:]), abs=0.015)


@pytest.mark.parametrize("k", [0.05, 0.3, 1])
def test_a_forest_has_no_outlier(k):
    (row,) = compute.predict("ppm", n=1000, k=k, delta=2 * k).to_dicts()
    assert (row["outlier"], row["effective_threshold"], row["overlap"]) == (None, None, 0)
    assert row["lambda_2"] == pytest.approx(row["bulk_edge"])
