"""The second paper's theory, the thresholds and the power, on made-up rows."""

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import queries
from store.commit import commit_rows
from store.ledger import Ledger


def test_radicchis_predictions_by_hand(add, empty):
    moments = {"ds_means": [(2, 4), (4, 4)], "ds_mean_squares": [(8, 24), (24, 32)]}
    strengths = {"strength_mean": 8, "strength_mean_square": 160, "strength_max": 36}
    add(4, k=4, model="powerlaw", gamma=2.5, modularity_lambda=[10, 20], **moments, **strengths)
    row = queries.sql("from modularity", empty.root).row(0, named=True)
    s = np.arange(1, 51)
    expected = {"theory_eq7": 6, "theory_eq8": (16 / 3 + 7) / 2, "q_ratio": 5, "scaled_lambda": 3}
    expected |= {"mu_moments": 20, "mu_hub": 6, "theory": 2 * np.sum(s**-0.5) / np.sum(s**-1.5)}
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    theories = queries.sql("select quantity, theory from theory_residuals", empty.root).rows()
    assert {("modularity_lambda", "eq7"), ("scaled_lambda", "paper")} < set(theories)


@pytest.mark.parametrize("gamma", [1.5, 2, 2.2, 3, 6])
def test_the_truncated_zeta_ratio(empty, gamma):
    s = np.arange(1.0, 8193)
    found = queries.sql("select zeta_ratio(16384, ?::double)", empty.root, [gamma]).item()
    assert found == pytest.approx(np.sum(s ** (2 - gamma)) / np.sum(s ** (1 - gamma)), rel=1e-5)


def test_each_models_threshold(empty):
    text = "select curve_threshold(unnest(['ppm', 'regular', 'powerlaw']), 64, null)"
    assert queries.sql(text, empty.root).to_series().to_list() == [16, 32, None]


@pytest.fixture
def repeats(empty, made_up):
    """Stores many curves on which the signal is shift(delta) plus unit noise."""

    def store(shift, rows, curves, deltas=range(9)):
        rng = np.random.default_rng(rows)
        tables = [
            made_up(
                delta,
                curve=np.repeat(np.arange(curves), rows).astype(str).tolist(),
                lambda_2_abs=(shift(delta) + rng.normal(size=rows * curves)).tolist(),
            )
            for delta in deltas
        ]
        commit_rows(Ledger(empty), pa.concat_tables(tables))
        return lambda view: queries.sql(f"from {view}", empty.root)

    return store


@pytest.mark.parametrize("rows", [10, 200])
def test_the_threshold_is_covered_and_does_not_drift(repeats, rows):
    found = repeats(lambda delta: max(delta - 3, 0) * 1.5, rows, curves=60)("thresholds")
    truth = 3 + 2 / 1.5
    assert found["effective"].mean() == pytest.approx(truth, abs=0.15)
    assert ((found["effective_low"] <= truth) & (truth <= found["effective_high"])).mean() >= 0.92
    assert found["theoretical"][0] == pytest.approx(2 * np.sqrt(5))


def test_a_weak_signal_has_no_sharp_threshold_however_significant(repeats):
    found = repeats(lambda delta: delta / 8, 2000, curves=1)("thresholds")
    assert found.select("effective", "verdict").rows() == [(None, "no sharp threshold")]


def test_an_overlap_must_gain_a_tenth(add, empty):
    for delta, overlap in ((0, 0.002), (2, 0.02), (4, 0.052), (6, 0.152)):
        add(delta, modularity_overlap=[overlap - 0.0001, overlap + 0.0001])
    found = queries.sql(
        "select effective, effective_low, effective_high from thresholds", empty.root
    )
    assert found.row(0) == pytest.approx((5, 4, 6))


def test_a_curve_with_no_baseline_has_no_threshold_or_power(repeats):
    view = repeats(lambda delta: delta, 30, curves=1, deltas=[1, 5, 9])
    assert view("thresholds").is_empty()
    assert view("power").is_empty()


def test_power_and_its_error(repeats):
    found = repeats(lambda delta: delta, 200, curves=150, deltas=[0, 2])("power")
    found, truth = found.filter(pl.col("delta") == 2), stats.norm.sf(stats.norm.ppf(0.95) - 2)
    assert found["power"].mean() == pytest.approx(truth, abs=0.02)
    assert 0.9 <= ((found["power"] - truth).abs() < 1.96 * found["power_se"]).mean() <= 0.99


def test_detection_by_hand(add, empty):
    add(modularity_overlap=[0.1, 0.3], bethe_hessian_overlap=[0.5, None])
    found = queries.sql("select method, realizations, overlap from detection", empty.root)
    assert found.rows() == [("bethe_hessian", 1, 0.5), ("modularity", 2, pytest.approx(0.2))]


def test_a_grid_that_stops_short_rules_out_no_threshold(repeats):
    found = repeats(lambda delta: 0, 200, curves=1, deltas=range(5))("thresholds")
    assert found["verdict"].to_list() == ["needs more graphs or a wider range"]
