"""Kill runs, merges and compactions at random moments, while another thread queries the store.

After each kill no committed row may be lost or doubled, and no process left behind. A rerun must
end with the rows of an undisturbed one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import typer

import queries
from store import Store, files
from store.commit import commit_rows
from store.ledger import Ledger
from store.tables import create
from store.verify import verify

ROWS = "select * exclude (run) from realizations order by curve, delta, seed, realization"
COUNTS = "select count(*), count(distinct (curve, delta, seed, realization)) from realizations"
STUDY = "ppm --n 40 --k 3,4,5,6 --delta 0,2 --measure energy --realizations 150 --seed 1"
# The run commits every moment, so that a kill often finds it writing.
HASTY = (
    "import runpy, compute.execution.recorder as recorder; recorder.PATIENCE = 0.15, 0.15\n"
    "runpy.run_module('compute.run', run_name='__main__')"
)


def commands(whole: Path, store: Path) -> dict[str, list[str]]:
    given = {
        "run": ["-c", HASTY, *STUDY.split()],
        "merge": ["-m", "store", "merge", str(whole)],
        "compact": ["-m", "store", "compact"],
    }
    return {name: [sys.executable, *each, "--store", str(store)] for name, each in given.items()}


def scatter(whole: Path, into: Path) -> None:
    """Copy a store as many small files. A reader's lock keeps them from being joined."""
    create(target := Store.at(into))
    ledger = Ledger(target)
    with queries.connect(into):
        for path in Store.open(whole).table_files("realizations"):
            rows = files.read(path, "realizations")
            for start in range(0, len(rows), 20):
                commit_rows(ledger, rows[start : start + 20])


@contextmanager
def watched(store: Path) -> Iterator[None]:
    stop = threading.Event()

    def watch() -> None:
        most = 0
        while not stop.wait(0.1):
            rows, distinct = queries.sql(COUNTS, store).row(0)
            assert most <= rows == distinct, (most, rows, distinct)
            most = rows

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            yield
        finally:
            stop.set()
        watching.result()


def run(command: list[str], store: Path, seconds: float | None = None) -> float | None:
    """The seconds from its first write to its end, or None if it was killed that long after it."""
    untouched = (store / ".staging").stat().st_mtime_ns
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet) as process:
        while process.poll() is None and (store / ".staging").stat().st_mtime_ns == untouched:
            time.sleep(0.001)
        start = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            assert process.wait(seconds) == 0, command
            return time.monotonic() - start
        process.kill()
    deadline = time.monotonic() + 60
    while _survivors(process.pid):
        assert time.monotonic() < deadline, "a worker outlived its run"
        time.sleep(0.05)
    return None


def _survivors(session: int) -> bool:
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def soak(folder: Path, kills: dict[str, int], seed: int) -> Counter[str]:
    rng, tally = np.random.default_rng(seed), Counter[str]()
    whole, scattered, blank, store = (
        folder / name for name in ("whole", "bits", "blank", "it's k=3 [a]")
    )
    subprocess.run(commands(whole, whole)["run"], check=True, capture_output=True)
    expected = queries.sql(ROWS, whole)
    scatter(whole, scattered)
    create(Store.at(blank))

    def held() -> pl.DataFrame:
        rows = queries.sql(ROWS, store)
        assert verify(Store.open(store)) == []
        return rows.select("curve", "delta", "realization")

    for name, command in commands(scattered, store).items():
        length = None  # the first pass is undisturbed, and times the command
        while tally[name] < kills[name]:
            shutil.rmtree(store, ignore_errors=True)
            shutil.copytree(scattered if name == "compact" else blank, store)
            with watched(store):
                for _ in range(min(4, kills[name] - tally[name]) if length else 0):
                    before = held()
                    if (took := run(command, store, rng.uniform(0, length))) is not None:
                        length = (length + took) / 2  # it beat the kill, so aim earlier
                        break
                    tally[name] += 1
                    tally["left a journal"] += Store.open(store).journal.exists()
                    assert before.join(held(), before.columns, how="anti").is_empty()
                took = run(command, store)
            length = length or took
            assert queries.sql(ROWS, store).equals(expected)
    return tally


def main(kills: int = 200, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shares = {"run": kills // 5, "merge": 2 * kills // 5}
        tally = soak(Path(folder), shares | {"compact": kills - sum(shares.values())}, seed)
    print(f"No row was lost or doubled. Kills: {dict(tally)}")


if __name__ == "__main__":
    typer.run(main)
