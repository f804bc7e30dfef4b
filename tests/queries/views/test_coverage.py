"""A short form of `benchmarks.error_bars`, where the truth is exact."""

from functools import cache

import numpy as np
import pytest

from benchmarks import error_bars

enumerated = cache(error_bars.enumerated)


@pytest.fixture(params=["energy", "precise"])
def population(request):
    return enumerated(request.param)


@pytest.mark.parametrize(
    "rows",
    [pytest.param(10, marks=pytest.mark.slow), 50, pytest.param(500, marks=pytest.mark.slow)],
)
def test_intervals_cover_with_fixed_rows(population, rows):
    found = error_bars.with_fixed_rows(population, rows, repeats=1000)
    assert 0.92 <= np.mean(error_bars.coverage(population, found)) <= 0.98


def test_intervals_cover_after_stopping_at_a_target(population):
    target = {"energy": 0.08, "precise": 0.02}[population.measure]
    found = error_bars.with_target(population, target, repeats=300)
    assert found["delta_energy_se"].max() <= target
    assert found["realizations"].max() > error_bars.pilot_rows(population.sweep(1))
    assert 0.92 <= np.mean(error_bars.coverage(population, found)) <= 0.98


@pytest.mark.parametrize("population", ["precise"], indirect=True)
def test_a_wrong_theory_does_not_lead_the_measurement(population):
    """The slope is integrated as its excess over a theory, which here is many errors out."""
    rows = population.draw(np.full((500, 4), 50), np.random.default_rng(0))
    with error_bars.views() as connection:
        connection.execute("create or replace macro delta_energy_smooth(k, x) as x^2 + sin(x / 2)")
        connection.execute("create or replace macro slope_smooth(k, x) as 2 * x + cos(x / 2) / 2")
        found = error_bars.estimate(connection, rows)
    assert found.filter(delta=3)["estimator"].str.contains("slope").all()
    assert 0.92 <= np.mean(error_bars.coverage(population, found)) <= 0.98


@pytest.mark.parametrize(
    ("n", "k", "measure"),
    [pytest.param(64, 0.1, "precise", marks=pytest.mark.slow), (64, 0.5, "energy")],
)
def test_very_sparse_graphs_are_covered_and_raise_no_alarm(tmp_path, n, k, measure):
    population = error_bars.pooled(n, k, [0, k], measure, 1000, tmp_path)
    found = error_bars.with_fixed_rows(population, 150, repeats=400)
    assert 0.92 <= error_bars.coverage(population, found)[0] <= 0.98
    assert found["estimator"].str.contains("controls").all()
    assert not found["alarm"].any()
