"""Runs on a real Dask scheduler and workers, started here on loopback."""

import logging
import socket
from contextlib import closing

import pytest

import compute
import queries
from compute.execution.workers import Workers
from store import InputError

distributed = pytest.importorskip("distributed")

from benchmarks.cluster import loopback  # noqa: E402
from compute.execution import cluster  # noqa: E402

ROWS = "select * exclude (run) from realizations order by delta, realization"
STUDY = {"n": 200, "k": 5, "delta": "0,4", "seed": 1, "measure": "energy", "backend": "cpu"}
COMMAND = ["-m", "compute.run", "ppm", *(f"--{key}={value}" for key, value in STUDY.items())]


@pytest.fixture
def dask(root, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root))
    with loopback(workers=2) as started:
        yield started


@pytest.mark.slow
def test_a_killed_worker_changes_no_row(dask, start, wait_for, tmp_path):
    process = start(*COMMAND, "--realizations", 3000, "--scheduler", dask.address)
    in_flight = []
    with distributed.Client(dask.address) as client:

        def under_way():
            in_flight.append(
                client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
            )
            return list(tmp_path.glob("results/realizations/part=ppm*/*.parquet"))

        wait_for(under_way)
    assert process.poll() is None
    dask.workers[0].kill()
    _, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    assert "2 CPU workers" in err
    assert 2 <= max(in_flight) <= 2 * Workers.in_flight + 2

    compute.run_study("ppm", store=tmp_path / "local", realizations=3000, quiet=True, **STUDY)
    assert queries.sql(ROWS, tmp_path / "results").equals(queries.sql(ROWS, tmp_path / "local"))


def test_a_client_serves_and_stays_open(dask, tmp_path):
    pytest.importorskip("torch")
    with distributed.Client(dask.address) as client:
        settings = STUDY | {"backend": "torch", "target_se": 0.1}
        result = compute.run_study("ppm", store=tmp_path, scheduler=client, quiet=True, **settings)
        assert client.submit(abs, -1).result() == 1
    assert result["delta_energy_se"].max() <= 0.1
    assert queries.sql("select distinct backend from realizations", tmp_path).rows() == [("torch",)]


@pytest.mark.slow
def test_a_run_waits_for_its_first_worker(start, root, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(root))
    with loopback(workers=0) as empty:
        process = start(*COMMAND, "--realizations", 3, "--scheduler", empty.address)
        assert "Waiting for a worker" in process.stderr.readline()
        local = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
        start("-m", "dask", "worker", empty.address, "--nthreads=1", "--no-nanny", *local)
        assert process.wait(timeout=120) == 0
    assert queries.sql("select workers, graphs from runs", tmp_path / "results").rows() == [(1, 6)]


@pytest.mark.slow
def test_a_lost_scheduler_ends_the_run_with_its_rows_kept(dask, start, wait_for, tmp_path):
    process = start(*COMMAND, "--realizations", 10**6, "--scheduler", dask.address)
    wait_for(lambda: list(tmp_path.glob("results/realizations/part=ppm*/*.parquet")))
    dask.scheduler.kill()
    _, err = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in err) == (1, False), err
    assert "scheduler was lost" in err.splitlines()[-1]
    (status, graphs), *_ = queries.sql(
        "select status, graphs from runs", tmp_path / "results"
    ).rows()
    assert (status, graphs) == ("failed", len(queries.sql(ROWS, tmp_path / "results")))


def test_no_part_of_dask_logs_beside_our_message(dask):
    with closing(cluster.Cluster(dask.address, "cpu")):
        for part in ("batched", "client", "comm.tcp", "core", "utils"):
            assert not logging.getLogger(f"distributed.{part}").isEnabledFor(logging.ERROR)


def test_bad_cluster_options_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        for settings, message in (({}, "No Dask scheduler answers"), ({"workers": 2}, "combined")):
            with pytest.raises(InputError, match=message):
                compute.run_study(
                    "ppm", store=tmp_path / "s", scheduler=address, **STUDY, **settings
                )
    assert not (tmp_path / "s").exists()


@pytest.mark.slow
def test_finished_rows_overtake_a_slow_graph(dask, start, wait_for, tmp_path, stalling):
    start("-m", "compute.run", *stalling, "--scheduler", dask.address)
    wait_for(lambda: list(tmp_path.glob("results/realizations/part=stalling*/*.parquet")), 60)
