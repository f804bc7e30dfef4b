"""`python -m compute.run` as real processes."""

import os
import signal
import time

import psutil
import pytest

import queries

LONG = ("-m", "compute.run", "ppm", "--n=80", "--k=5", "--delta=0,4", "--seed=1", "--backend=cpu")


def gone(processes):
    return not any(
        each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes
    )


def test_a_run_ends_with_its_table_and_the_next_command(python):
    options = "--n", 64, "--k", 5, "--k-ab", 4, "--seed", 1, "--store", "a b"
    done = python("-m", "compute.run", "ppm", *options)
    assert "200 graphs at 2 points, measure precise" in done.stderr
    title, answer, table, *_ = done.stdout.strip().split("\n\n")
    assert title == "planted partition, n = 64, k = 5"
    value = table.splitlines()[-1].split()[2]
    assert float(answer.split()[6]) == pytest.approx(float(value), abs=0.001)
    assert "threshold is at delta = 4.47" in " ".join(answer.split())
    assert "python -m reports --store 'a b'" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ppm --n 7 --k 2 --delta 0", "such as 6 or 8"),
        ("pmm", "Did you mean 'ppm'"),
        ("study", "Name the study"),
        ("study missing.toml", "no study file"),
        ("ppm --n 100 --k 5, 10 --delta 0", "no spaces"),
        ("ppm --n 100 --k 5 --delta 0 2 4", "no spaces"),
        ("--n 100 --k 5 --delta 0", "No model is named"),
        ("ppm --n 100 --k 5 --delta 0 --method mine.py", "mine.py:FUNCTION"),
        ("network karate", "example:karate"),
    ],
)
def test_bad_input_gets_one_line(python, tmp_path, arguments, message):
    (line,) = python("-m", "compute.run", *arguments.split(), status=2).stderr.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_a_script_needs_no_main_guard(python, tmp_path):
    call = "compute.run_study('ppm', n=20, k=3, delta=1, realizations=4)"
    (tmp_path / "script.py").write_text(f"import compute\nprint({call}['realizations'].sum())")
    assert python("script.py").stdout == "8\n"


@pytest.mark.parametrize(
    "stop",
    [
        signal.SIGINT,
        *(pytest.param(each, marks=pytest.mark.slow) for each in (signal.SIGTERM, signal.SIGKILL)),
    ],
    ids=str,
)
def test_a_stopped_run_keeps_its_rows_and_resumes(start, python, wait_for, tmp_path, stop):
    process, store = start(*LONG, "--realizations", 100_000), tmp_path / "results"
    wait_for(lambda: list(store.glob("realizations/part=ppm*/*.parquet")))
    committed = len(queries.sql("select seed from realizations", store))
    workers = psutil.Process(process.pid).children()
    time.sleep(1)
    (os.kill if stop == signal.SIGKILL else os.killpg)(process.pid, stop)
    _, err = process.communicate(timeout=60)
    wait_for(lambda: gone(workers))

    kept = queries.sql("select realization from realizations", store)["realization"]
    if stop != signal.SIGKILL:
        assert process.returncode == 130
        assert err.splitlines()[-1].startswith("Stopped. Finished rows are kept")
        assert "Traceback" not in err
        assert len(kept) > committed
        assert queries.sql("select status, graphs from runs", store).rows() == [
            ("interrupted", len(kept))
        ]

    python(*LONG, "--realizations", (rows := kept.max() + 5))
    found = queries.sql("select delta, realization from realizations order by all", store)
    assert found.rows() == [(delta, each) for delta in (0, 4) for each in range(rows)]


def test_ctrl_c_while_the_workers_start_is_quiet(start, wait_for):
    process = start(*LONG, "--realizations", 100_000)
    wait_for(lambda: len(psutil.Process(process.pid).children()) >= 3)
    time.sleep(0.1)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in err


def test_an_ascii_locale_and_a_name_that_looks_like_an_emoji(python, tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / ":smile:.txt").write_text("1 2\n2 3\n3 1\n3 4\n")
    done = python("-m", "compute.run", "network", ":smile:.txt", "--nulls=2")
    assert ("Read :smile:.txt" in done.stderr, "λmax" in done.stdout) == (True, True)


@pytest.mark.parametrize(
    ("command", "library"), [("compute.run", "typer"), ("queries", "duckdb"), ("reports", "altair")]
)
def test_ctrl_c_during_imports_is_quiet(python, tmp_path, command, library):
    stand_in = "import signal\ntry:\n signal.raise_signal(2)\nfinally:\n raise ImportError"
    (tmp_path / "first").mkdir()
    (tmp_path / f"first/{library}.py").write_text(stand_in)
    code = (
        f"import runpy, sys; sys.path[0] = 'first'; runpy.run_module({command!r}, {{}}, '__main__')"
    )
    assert python("-c", code, status=130).stderr.startswith("Stopped.")


def test_sigterm_in_a_query_is_quiet(start, wait_for, computed):
    process = start(
        "-m", "queries", "select sum(hash(range)) from range(1e13::bigint)", "--store", computed
    )
    wait_for(lambda: psutil.Process(process.pid).cpu_times().user > 1.5)
    process.terminate()
    assert process.communicate(timeout=60)[1].startswith("Stopped.")
    assert process.returncode == 130


@pytest.mark.parametrize(
    "workers",
    [pytest.param([], marks=pytest.mark.slow), ["--workers=1"]],
    ids=["in place", "in a worker"],
)
def test_finished_rows_do_not_wait_for_a_slow_graph(start, wait_for, tmp_path, stalling, workers):
    start("-m", "compute.run", *stalling, *workers)
    wait_for(lambda: list(tmp_path.glob("results/realizations/part=stalling*/*.parquet")), 60)
