"""Time `python -m compute.run` as a user runs it, in a store of its own."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import psutil

import queries


@dataclass(frozen=True)
class Timing:
    seconds: float
    graphs: int
    result: pl.DataFrame  # the view `delta_energy`
    memory: list[int]  # bytes in the largest worker, once a second

    @property
    def squared_error(self) -> float:
        return self.result.filter(pl.col("delta") != 0)["delta_energy_se"].pow(2).mean()


def run(options: str, tree: Path | None = None) -> Timing:
    """`tree` is the folder of another version of the toolkit, to run in place of this one."""
    quietly = {"cwd": tree, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder:
        store, table = Path(folder, "store"), Path(folder, "table.parquet")
        start, memory = time.perf_counter(), []
        process = psutil.Popen(
            [sys.executable, "-m", "compute.run", *options.split(), "--store", store], **quietly
        )
        with ThreadPoolExecutor(1) as waiter:
            status = waiter.submit(process.wait)
            while not wait([status], timeout=1).done:
                with suppress(psutil.Error, ValueError):
                    memory.append(max(each.memory_info().rss for each in process.children()))
        seconds = time.perf_counter() - start
        if status.result():
            raise RuntimeError(f"python -m compute.run {options} ended with {status.result()}")
        query = ["-m", "queries", "from delta_energy", "--store", store, "--out", table]
        subprocess.run([sys.executable, *query], check=True, **quietly)
        graphs = queries.sql("select count(*) from realizations", store).item()
        return Timing(seconds, graphs, pl.read_parquet(table), memory)


def net_of_start_up(options: str, rows: int, workers: int, tree: Path | None = None) -> Timing:
    """A run of `rows` a point, less the time and graphs of one that barely starts its workers."""
    options += f" --workers {workers}"  # or the short run would start none
    for _ in range(2):  # the first compiles
        short = run(f"{options} --realizations {workers}", tree)
    long = run(f"{options} --realizations {rows}", tree)
    return Timing(
        long.seconds - short.seconds, long.graphs - short.graphs, long.result, long.memory
    )
