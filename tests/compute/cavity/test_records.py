"""The theory in the store and its views."""

import shutil

import polars as pl
import pytest

import compute
import queries
from compute.cavity import records

THEORY = "select n, delta, theory_cavity from delta_energy"


def test_a_store_that_lacks_the_theory_gets_it_once(tmp_path):
    settings = {"n": 60, "k": 5, "delta": [2, 8], "measure": "energy", "realizations": 3}
    returned = compute.run_study("ppm", store=tmp_path, quiet=True, **settings)
    predicted = compute.predict("ppm", n=60, k=5, delta=[0, 2, 8])["delta_energy"].to_list()
    assert returned["theory_cavity"].to_list() == pytest.approx(predicted)
    assert compute.add_theory(tmp_path) == 0

    shutil.rmtree(tmp_path / "theory")
    assert queries.sql(THEORY, tmp_path)["theory_cavity"].count() == 0
    assert [compute.add_theory(tmp_path), compute.add_theory(tmp_path)] == [1, 0]
    assert queries.sql(THEORY, tmp_path)["theory_cavity"].to_list() == pytest.approx(predicted)

    compute.run_study("ppm", store=tmp_path, quiet=True, **settings | {"delta": 3})
    assert queries.sql(THEORY, tmp_path)["delta"].to_list() == [0, 2, 3, 8]
    text = (
        "from theory_residuals where theory = 'cavity' and quantity = 'delta_energy' and delta = 8"
    )
    (row,) = queries.sql(text, tmp_path).to_dicts()
    assert row["predicted_error"] > 0
    assert row["z"] == pytest.approx(
        row["residual"] / abs(row["observed_se"] + 1j * row["predicted_error"])
    )


def test_a_short_run_does_not_wait_for_many_curves(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(records, "PATIENCE", -1)
    monkeypatch.setattr(records, "SURE", 1)
    settings = {"n": 200, "k": "5:20:1", "delta": 0, "measure": "energy", "realizations": 1}
    compute.run_study("ppm", store=tmp_path, **settings)
    assert 1 <= queries.sql(THEORY, tmp_path)["theory_cavity"].count() < 16
    assert "To add it: detectability theory" in capsys.readouterr().err


def test_extrapolation_recovers_a_line_and_allows_for_a_curve(computed):
    sizes = pl.Series([250, 500, 1000])
    rows = pl.DataFrame({"n": sizes}).with_columns(
        curve=pl.format("ppm n={} k=20", "n"), model=pl.lit("ppm"), k=20.0, delta=8.0,
        gamma=pl.lit(None, float), delta_energy_se=1e-4,
    )  # fmt: skip
    with queries.connect(computed) as connection:
        for square, near in ((0, 1e-9), (0.75 * 20, 0.01)):
            values = rows.with_columns(delta_energy=-3 - 50 * (1 / sizes + square / sizes**2))
            connection.register("given", values)
            connection.execute("create or replace view delta_energy as from given")
            (row,) = connection.sql("from extrapolation").pl().to_dicts()
            assert abs(row["delta_energy"] + 3) < min(near, row["delta_energy_se"])
            assert row["sizes"] == sizes.to_list()
