from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import compute
import ingest
import queries
from compute import machine
from compute.execution import tasks
from compute.planning.accuracy import choose_accuracy
from compute.summaries.measures import ENERGY, Measure
from ingest.models.ppm import PlantedPartition
from store.errors import RunError

ROWS = "select * exclude (run) from realizations order by curve, delta, measure, seed, realization"


@pytest.fixture
def run(tmp_path):
    def call(store="results", **settings):
        settings = {
            "n": 64,
            "k": 5,
            "delta": "2,4",
            "measure": "energy",
            "backend": "cpu",
        } | settings
        return compute.run_study("ppm", store=tmp_path / store, quiet=True, **settings)

    return call


def counts(result):
    return dict(result.select("delta", "realizations").iter_rows())


def test_replayed_rows_match_lapack(computed):
    rows = queries.sql("from realizations where realization < 4", computed).to_dicts()
    assert len(rows) == 40
    assert "float32" in {row["precision"] for row in rows}
    for row in rows:
        graph = ingest.replay(row, computed)
        values = np.linalg.eigvalsh(graph.adjacency.toarray())
        assert row["edges"] == graph.edges
        assert row["energy"] == pytest.approx(np.abs(values).sum(), rel=1e-6)
        found = [row["lambda_1"], row["lambda_2"], row["lambda_min"]]
        assert found == pytest.approx(values[[-1, -2, 0]], abs=1e-4)


def test_realizations_top_up_and_bring_the_baseline(run):
    assert counts(run(realizations=5)) == {0: 5, 2: 5, 4: 5}
    assert counts(run(realizations=5)) == {0: 5, 2: 5, 4: 5}
    assert counts(run(realizations=8, delta="2.0")) == {0: 8, 2: 8, 4: 5}
    assert counts(run(realizations=2, measure="precise")) == {0: 10, 2: 10, 4: 7}


def test_add_appends_with_or_without_a_seed(run):
    assert counts(run(add=3, delta="0,2")) == {0: 3, 2: 3}
    assert counts(run(add=3, delta="0,2", seed=1)) == {0: 6, 2: 6}
    assert counts(run(add=3, delta="2", seed=1)) == {0: 6, 2: 9}


def test_a_seed_gives_the_same_rows_however_the_work_is_cut(run, tmp_path):
    run("whole", realizations=30, seed=7, workers=1)
    run("pieces", realizations=11, seed=7, delta=4)
    run("pieces", realizations=30, seed=7, workers=2)
    assert queries.sql(ROWS, tmp_path / "whole").equals(queries.sql(ROWS, tmp_path / "pieces"))


def test_a_fresh_seed_is_stored_and_repeats_the_run(run, tmp_path):
    run("first", realizations=3)
    record = queries.sql("from runs", tmp_path / "first").row(0, named=True)
    assert (record["status"], record["graphs"]) == ("finished", 9)
    run("second", realizations=3, seed=record["seed"])
    assert queries.sql(ROWS, tmp_path / "first").equals(queries.sql(ROWS, tmp_path / "second"))


@pytest.mark.parametrize(
    ("measure", "delta", "target"),
    [
        pytest.param("energy", "2,4", 0.03, marks=pytest.mark.slow),
        ("precise", "-2:6:2", 0.006),
        ("precise", "0,9", 0.02),
    ],
)
def test_a_target_is_met_without_much_waste(run, measure, delta, target):
    settings = {"measure": measure, "delta": delta, "target_se": target, "seed": 1}
    result = run(**settings)
    assert target / 1.5 < result["delta_energy_se"].max() <= target
    assert counts(run(**settings)) == counts(result)


def test_a_dry_run_shows_the_plan_and_writes_nothing(tmp_path, capsys):
    compute.run_study(
        "ppm", n=1000, k=5, delta="2:8:2", backend="cpu", store=tmp_path / "s", dry_run=True
    )
    plan = capsys.readouterr().err
    assert "500 graphs at 5 points, measure precise" in plan
    assert "GB each, estimated time" in plan
    assert not (tmp_path / "s").exists()


def test_workers_are_fitted_to_memory(tmp_path, capsys, monkeypatch):
    room = 2.5 * machine.worker_bytes(5000, 5)
    monkeypatch.setattr(machine, "usable_memory", lambda: room)
    compute.run_study(
        "ppm", n=5000, k=5, delta=0, workers=8, backend="cpu", store=tmp_path, dry_run=True
    )
    assert "2 CPU workers" in capsys.readouterr().err


def test_a_failure_is_redone_in_float64_and_never_stored(monkeypatch):
    point, solve, broken = PlantedPartition(64, 5, 0), Measure.solve, {"float32"}
    task = tasks.Task(point, ENERGY, 1, range(2), choose_accuracy(point, 1))

    def flaky(*arguments):
        found = solve(*arguments)
        return replace(found, extremes=(np.nan,) * 3) if found.precision in broken else found

    monkeypatch.setattr(Measure, "solve", flaky)
    assert tasks.run_task(task, "test")["precision"].to_pylist() == ["float64"] * 2
    broken.add("float64")
    with pytest.raises(RunError, match="seed 1, realization 0"):
        tasks.run_task(task, "test")


def test_means_match_the_reference(reference, run, tmp_path):
    energies, eigenvalues = reference("ppm-energy.csv"), reference("ppm-second-eigenvalue.csv")
    for k, delta in ((5, "0,8"), (50, "0,20")):
        run(n=1000, k=k, delta=delta, measure="precise", realizations=30, seed=1)
    for view, table, column, slack in (
        ("delta_energy", energies, "energy", 0),
        ("energy_slope", energies, "slope", 0.002),
        ("second_eigenvalue", eigenvalues, "lambda_2", 0),
        ("second_eigenvalue", eigenvalues, "lambda_2_abs", 0),
    ):
        both = queries.sql(f"from {view}", tmp_path / "results").join(
            table.cast({"k": pl.Float64, "delta": pl.Float64}), ["n", "k", "delta"]
        )
        error = np.hypot(both[f"{column}_se"], both[f"{column}_se_right"])
        assert len(both) >= 2
        assert ((both[column] - both[f"{column}_right"]).abs() < 3.5 * error + slack).all()


@pytest.mark.parametrize(("seed", "rows"), [(2, 100), (1, 600)])
@pytest.mark.slow
def test_a_very_sparse_point_matches_a_million_graphs_by_lapack(run, seed, rows):
    found = run(n=100, k=0.1, delta=0.2, measure="precise", seed=seed, realizations=rows)
    assert found["delta_energy_low"][1] < 0.0048 < found["delta_energy_high"][1]


def test_a_failed_audit_reaches_the_terminal(empty, add, capsys):
    controls = [(x,) for x in np.random.default_rng(0).normal(1, size=200)]
    edges = np.random.default_rng(1).poisson(250, 200).tolist()
    add(energy=edges, edges=edges, controls=controls, control_set="a-v1", lambda_2_abs=1)
    settings = {"n": 100, "k": 5, "delta": 0, "measure": "energy", "store": empty.root}
    compute.run_study("ppm", **settings)
    assert "Warning: The controls fail their audit at 1 point" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="fail their audit"):
        compute.run_study("ppm", quiet=True, **settings)
