"""A short form of `benchmarks.error_bars`, where the truth is exact."""

import numpy as np
import pytest

from benchmarks import error_bars


@pytest.fixture(scope="module", params=["energy", "precise"])
def population(request):
    return error_bars.enumerated(request.param)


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
