"""Time `python -m compute.run` as a user runs it, in a store of its own."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import polars as pl
import psutil

import queries


@dataclass(frozen=True)
class Timing:
    seconds: float
    graphs: int
    result: pl.DataFrame  # the view `delta_energy`
    memory: list[int]  # bytes in the largest worker, once a second


def run(options: str) -> Timing:
    with tempfile.TemporaryDirectory() as store:
        start, memory = time.perf_counter(), []
        process = subprocess.Popen(
            [sys.executable, "-m", "compute.run", *options.split(), "--store", store],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while True:
            try:
                status = process.wait(timeout=1)
                break
            except subprocess.TimeoutExpired:
                with suppress(psutil.Error, ValueError):
                    workers = psutil.Process(process.pid).children()
                    memory.append(max(each.memory_info().rss for each in workers))
        seconds = time.perf_counter() - start
        if status:
            raise RuntimeError(f"python -m compute.run {options} ended with status {status}")
        result = queries.sql("from delta_energy", store)
        graphs = queries.sql("select count(*) from realizations", store).item()
    return Timing(seconds, graphs, result, memory)


def net_of_start_up(options: str, rows: int, workers: int) -> Timing:
    """A run of `rows` a point, less the time and graphs of one that barely starts its workers."""
    options += f" --workers {workers}"  # or the short run would start none
    short = [run(f"{options} --realizations {workers}") for _ in range(2)][-1]  # the first compiles
    long = run(f"{options} --realizations {rows}")
    return Timing(
        long.seconds - short.seconds, long.graphs - short.graphs, long.result, long.memory
    )
