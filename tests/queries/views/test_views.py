"""The views, on rows that can be checked by hand or with NumPy."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import compute
import queries
from queries import catalog
from queries.connection import connection_for


@pytest.fixture
def view(empty):
    return lambda name: queries.sql(f"from {name}", empty.root)


def controlled(rng, rows, shift=0.0):
    """Energies of mean 1000 that three controls explain, beside a constant and a collinear one."""
    x = rng.normal(size=(rows, 3)) * [1, 50, 0.01]
    energy = 1000 + x @ [20, 0.3, 100] + rng.normal(size=rows) / 10
    controls = np.c_[x[:, 0] + shift, np.zeros(rows), 2 * (x[:, 0] + shift), x[:, 1:]]
    columns = {
        "energy": energy.tolist(),
        "controls": [*map(tuple, controls)],
        "control_set": "a-v1",
    }
    return x, energy, columns | {"edges": rng.poisson(250, rows).tolist()}


OF_OTHER_TABLES = ("networks", "groups", "statistics", "statistic_values")


def test_every_view_works_on_an_empty_store(view):
    assert {"realizations", "delta_energy", "control_audit", "runs"} < set(catalog.descriptions())
    assert all(view(name).is_empty() for name in catalog.descriptions())


def test_every_view_works_on_one_row_a_point(empty, view):
    compute.run_study("ppm", n=20, k=3, delta="0:3:1", realizations=1, store=empty.root, quiet=True)
    for name in set(catalog.descriptions()) - {
        "power",
        "thresholds",
        "cavity",
        *("extrapolation", "scores", "best_eigenvector", "label_spectrum"),
        *OF_OTHER_TABLES,
    }:
        floats = view(name).select(pl.col(pl.Float64))
        assert len(floats)
        assert all(column.is_finite().all() for column in floats)
    found = view("delta_energy")[1:]
    assert found["delta_energy"].to_list() == pytest.approx(found["delta_energy_plain"])
    assert found["delta_energy_se"].is_null().all()
    assert found["delta_energy_low"].is_null().all()


def test_graphs_that_came_out_alike_give_no_error_bar(add, view):
    for delta in (0, 0.02):
        add(delta, n=4, k=0.01, energy=[0] * 40)
    assert view("delta_energy")["delta_energy_se"][1] is None


def test_the_plain_estimate(add, view):
    add(0, energy=[1, 2, 3])
    add(2, energy=[5, 9])
    row = view("delta_energy").row(1, named=True)
    assert (row["delta_energy"], row["delta_energy_plain"]) == pytest.approx((5, 5))
    assert (
        row["delta_energy_se"] == row["delta_energy_plain_se"] == pytest.approx(np.sqrt(4 + 1 / 3))
    )
    assert (row["estimator"], row["baseline_se"]) == ("plain", pytest.approx(np.sqrt(1 / 3)))
    welch = stats.ttest_ind([5, 9], [1, 2, 3], equal_var=False).confidence_interval()
    assert (row["delta_energy_low"], row["delta_energy_high"]) == pytest.approx(welch, rel=1e-4)
    columns = "realizations", "k_aa", "k_ab", "c_in", "c_out", "energy", "energy_se"
    assert view("points").select(columns).row(1) == (2, 6, 4, 3, 2, 7, pytest.approx(2))


def test_a_missing_baseline_gives_null_and_borrows_no_other_curves(add, view):
    add(0, k=6, energy=[1, 2])
    add(2, energy=[5, 9])
    row = view("delta_energy").row(0, named=True)
    assert (row["delta"], row["energy"]) == (2, 7)
    assert row["delta_energy"] is row["delta_energy_plain"] is row["delta_energy_se"] is None


def test_the_regression_matches_least_squares(add, view):
    x, energy, columns = controlled(np.random.default_rng(0), 60)
    add(**columns)
    design = np.c_[np.ones(60), x]
    fit, (squares,), *_ = np.linalg.lstsq(design, energy)
    row = view("delta_energy").row(0, named=True)
    assert row["energy"] == pytest.approx(fit[0], abs=1e-8)
    variance = squares / 56 * np.linalg.inv(design.T @ design)[0, 0]
    assert row["energy_se"] == pytest.approx(np.sqrt(variance), rel=1e-5)

    t_squared = 60 * x.mean(axis=0) @ np.linalg.solve(np.cov(x.T), x.mean(axis=0))
    audit = view("control_audit").row(0, named=True)
    assert (audit["controls"], audit["t_squared"]) == (3, pytest.approx(t_squared))
    assert audit["p_value"] == pytest.approx(stats.f.sf(t_squared * 57 / (3 * 59), 3, 57 / 4))


def test_skewed_controls_raise_no_false_alarm(add, view):
    """Of many sound samples, the one that looks most biased."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20_000, 40, 8))
    x[..., 0] = x[..., 0] ** 2 - 1
    sums = x.sum(axis=1)[..., None]
    wilks = 1 - (sums.mT @ np.linalg.solve(x.mT @ x, sums)).ravel() / 40
    assert stats.beta.cdf(wilks.min(), 16, 4) < 1e-6  # Hotelling's own p
    add(**controlled(rng, 40)[2] | {"controls": [*map(tuple, x[wilks.argmin()])]})
    assert view("control_audit").select("controls", "alarm").row(0) == (8, False)


@pytest.mark.parametrize("n", [100, 1000], ids=["jointly", "nearly a forest"])
def test_the_audit_catches_a_biased_control(add, view, n):
    for delta, shift in ((0, 0), (1, 0.5)):
        add(delta, n, **controlled(np.random.default_rng(1), 400, shift)[2])
    assert view("control_audit")["alarm"].to_list() == [False, True]


def test_a_mix_of_measures_uses_both(empty, view):
    settings = {"n": 64, "k": 5, "delta": 4, "seed": 1, "store": empty.root, "quiet": True}
    alone = compute.run_study("ppm", measure="precise", realizations=50, **settings)
    mixed = compute.run_study("ppm", measure="energy", realizations=400, **settings)
    assert mixed["realizations"].to_list() == [450, 450]
    assert view("energy_slope")["realizations"].to_list() == [50, 50]
    assert mixed["delta_energy_se"][1] < alone["delta_energy_se"][1]
    assert (
        abs(mixed["delta_energy"][1] - alone["delta_energy"][1]) < 3 * alone["delta_energy_se"][1]
    )
    assert mixed["delta_energy_plain_se"].to_list()[1] == pytest.approx(
        np.hypot(*view("points")["energy_se"])
    )


def test_a_cubic_slope_integrates_exactly_on_an_uneven_grid(add, view):
    grid, slope = np.array([-3, -1, 0, 0.5, 2, 3, 5]), np.polynomial.Polynomial([0.1, 1, -2, 0.3])
    for delta in grid:
        add(
            delta,
            model="other",
            kesten_stigum=5,
            energy=[0, 100],
            energy_slope=list(slope(delta) + np.array([-0.1, 0.1])),
        )
    found = view("energy_slope")
    assert found["delta_energy_integrated"].to_list() == pytest.approx(slope.integ()(grid))
    assert found["slope_se"].to_list() == pytest.approx([0.1] * 7)


@pytest.mark.parametrize("grid", [[0, 1, 2], [0, 3, 6, 9], [1, 2, 3, 4]])
def test_a_short_coarse_or_unanchored_grid_has_no_integral(add, view, grid):
    for delta in grid:
        add(delta, energy=[0, 1], energy_slope=[0, 1])
    assert (
        view("energy_slope").filter(pl.col("delta") != 0)["delta_energy_integrated"].is_null().all()
    )


@pytest.mark.parametrize(("k", "step"), [(5, 2), (5, 2.5), (5, 1), (50, 2), (50, 8), (10, 3)])
def test_the_grids_error_is_counted(add, empty, view, k, step):
    grid = np.arange(0, 2 * k + 1e-9, step).tolist()
    # A curve that departs from the theory much as sparse graphs do.
    text = """
        select
            0.8 * slope_smooth(k, d) + 0.1 * d / sqrt(4 * k + d * d),
            0.8 * delta_energy_smooth(k, d) + 0.1 * (sqrt(4 * k + d * d) - 2 * sqrt(k))
        from (select ? as k, unnest(?) as d)
    """
    slopes, exact = queries.sql(text, empty.root, [k, grid])
    for delta, slope in zip(grid, slopes, strict=True):
        add(delta, n=1000, k=k, energy=[0, 100], energy_slope=slope)
    found = view("energy_slope")
    assert found["delta_energy_integrated"].is_not_null().all()
    error = (found["delta_energy_integrated"] - exact).abs()
    assert (error <= 1.96 * found["delta_energy_integrated_se"]).all()


def test_eigenvalue_means_and_residuals(add, view):
    add(8, k=4, lambda_2_abs=[4, 8], modularity_lambda=[1, 3], projections=[(0.5, 0), (0.7, 0)])
    assert view("second_eigenvalue").select("lambda_2_abs", "theory").row(0) == (6, 5)
    assert view("modularity").select("modularity_lambda", "projection").row(0) == (2, 0.6)
    found = view("theory_residuals").select("observed", "predicted", "residual", "z").to_numpy()
    assert found == pytest.approx(np.array([[6, 5, 1, 0.5], [2, 5, -3, -3]]))


def test_the_density_and_its_theory_hold_the_bulk(computed):
    text = """
        select sum(density * (bin_high - bin_low)), sum(theory * (bin_high - bin_low))
        from spectral_density where k = 20 and delta = 0
    """
    assert queries.sql(text, computed).row(0) == pytest.approx((119 / 120, 1))


@pytest.mark.parametrize(
    "name", sorted(set(catalog.descriptions()) - {"runs", "networks", "groups", "extrapolation"})
)
def test_a_filter_on_the_curve_reaches_every_scan(computed, name):
    explain = f"explain (format json) from {name} where curve = 'ppm n=120 k=5'"
    with connection_for(explain, computed) as connection:
        plan = connection.execute(explain).fetchone()[1]
    scans = plan.split('"Function": "READ_PARQUET"')[1:]
    assert scans
    assert all("k=5" in scan.partition("}")[0] for scan in scans)
