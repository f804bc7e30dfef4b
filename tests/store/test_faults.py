"""Real processes that are killed, race each other, or cannot write."""

import os
import shutil
import subprocess
import sys

import pytest

import queries
from benchmarks import soak
from store import Store
from store.verify import verify

RUN = [
    "-m",
    "compute.run",
    "ppm",
    "--n=20",
    "--k=3",
    "--delta=0,2",
    "--measure=energy",
    "--workers=1",
]
WRITER = """
import sys
from store import Store
from store.commit import commit_rows
from store.files import as_table
from store.tables import create
from store.compact import compact
from store.ledger import Ledger
from store.schema import REALIZATIONS

create(store := Store.at("results"))
key = {"curve": "c", "model": "m", "delta": 0, "measure": "e", "source": "s", "run": "r"}
ledger, added, seed, step = Ledger(store), 0, int(sys.argv[1]), int(sys.argv[2])
for start in range(0, 120, step):
    rows = [key | {"seed": seed, "realization": each} for each in range(start, start + step)]
    added += len(commit_rows(ledger, as_table(rows, REALIZATIONS)))
compact(store)
print(added)
"""


@pytest.mark.slow
def test_kills_at_random_moments(tmp_path, monkeypatch, root):
    monkeypatch.setenv("PYTHONPATH", str(root))
    kills = {"run": 1, "merge": 2, "compact": 2}
    assert soak.soak(tmp_path, kills, seed=0).items() >= kills.items()


@pytest.mark.parametrize("seeds", [[1] * 8, range(8)], ids=["one seed", "eight seeds"])
@pytest.mark.slow
def test_eight_writers_and_a_reader(start, wait_for, tmp_path, seeds):
    writers = [
        start("-c", WRITER, seed, step) for seed, step in zip(seeds, [4, 5, 6, 8] * 2, strict=True)
    ]
    wait_for((tmp_path / "results" / "format.json").exists)
    with soak.watched(tmp_path / "results"):
        results = [writer.communicate(timeout=200) for writer in writers]
    assert [err for _, err in results] == [""] * 8
    total = 120 * len(set(seeds))
    assert sum(int(out) for out, _ in results) == total
    assert queries.sql(soak.COUNTS, tmp_path / "results").row(0) == (total, total)
    assert verify(Store.open(tmp_path / "results")) == []


@pytest.mark.slow
def test_eight_runs_of_one_seed_at_once(start, tmp_path):
    runs = [start(*RUN, "--seed=1", "--realizations=100") for _ in range(8)]
    assert [run.wait(timeout=280) for run in runs] == [0] * 8
    assert queries.sql(soak.COUNTS, tmp_path / "results").row(0) == (200, 200)
    assert queries.sql("select sum(graphs) from runs", tmp_path / "results").item() == 200


@pytest.mark.slow
def test_a_disk_that_fills(python, tmp_path):
    cramped = """if True:
        import resource, runpy
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        runpy.run_module("compute.run", run_name="__main__")
    """
    python(*RUN, "--seed=1", "--realizations=5")
    done = python("-c", cramped, *RUN[2:], "--seed=1", "--realizations=600", status=1)
    assert "Free some space" in done.stderr
    assert verify(Store.open(tmp_path / "results")) == []
    assert not list((tmp_path / "results" / ".staging").iterdir())
    python(*RUN, "--seed=1", "--realizations=600")
    assert queries.sql(soak.COUNTS, tmp_path / "results").row(0) == (1200, 1200)


def test_a_read_only_store(computed, tmp_path, root):
    store = shutil.copytree(computed, tmp_path / "results")
    (store / "views.sql").unlink()
    prefix = []
    if os.geteuid() == 0:  # which ignores permissions, unless it gives up that power
        if not shutil.which("setpriv"):
            pytest.skip("root cannot be made to respect permissions here")
        prefix = ["setpriv", "--bounding-set=-dac_override"]
        if subprocess.run([*prefix, "true"], capture_output=True).returncode:
            pytest.skip("root cannot be made to respect permissions here")

    def python(*arguments):
        command = [*prefix, sys.executable, *arguments, "--store", store]
        return subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")

    subprocess.run(["chmod", "-R", "a-w", store], check=True)
    try:
        assert "400" in python("-m", "queries", soak.COUNTS).stdout
        for refused in (python(*RUN), python("-m", "store", "compact")):
            assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
            assert "Check its permissions" in refused.stderr
    finally:
        subprocess.run(["chmod", "-R", "u+w", store], check=True)
