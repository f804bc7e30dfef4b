"""Check and time each installed back end on its device: python benchmarks/gpu.py

It needs neither DuckDB, polars nor Altair, and the toolkit need not be installed. It ends with
status 1 if a check fails.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

sys.path[0] = str(Path(__file__).resolve().parent.parent)

import numpy as np
import pyarrow as pa
import typer

from benchmarks.baseline import adjacencies
from compute.execution.agreement import disagreement
from compute.execution.local import Devices
from compute.execution.pipeline import pipeline
from compute.execution.tasks import Task
from compute.execution.workers import Workers
from compute.planning.accuracy import choose_accuracy
from compute.solvers.device.backend import LIBRARIES, installed
from compute.summaries.measures import MEASURES
from ingest.models.ppm import PlantedPartition

DEGREES = (5, 50)


def task_of(n: int, k: int, measure: str, graphs: int = 0) -> Task:
    point = PlantedPartition(n, k, round(2 * k**0.5))
    return Task(point, MEASURES[measure], 0, range(graphs), choose_accuracy(point, 1))


def seconds_a_call(call: Callable[[], Any]) -> float:
    call()  # compiles
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def check(name: str, n: int, k: int) -> tuple[bool, str]:
    rows = pipeline(name).run([task := task_of(n, k, "precise", 8)], "")
    worst, share = max(disagreement(task, rows).items(), key=lambda item: item[1])
    solved = rows["backend"].to_pylist().count(name)
    sound = share <= 1 and solved >= 6
    return sound, (
        f"  check k={k}: {'ok' if sound else 'FAILED'}. {solved} of 8 solved on the device; "
        f"worst is {worst}, at {share:.2g} of its tolerance"
    )


def eigvalsh_rate(name: str, n: int) -> float:
    """Graphs a second in the faster precision, on matrices that are on the device already."""
    backend, size = pipeline(name).backend, pipeline(name).batch_size(task_of(n, 5, "energy"))
    lower = np.array([*islice(adjacencies(n, 5, 4, 0), size)])

    def seconds(precision: str) -> float:
        a = backend.put((lower + lower.mT).astype(precision))
        return seconds_a_call(lambda: backend.get(backend.xp.linalg.eigvalsh(a)))

    with backend.exact():
        return size / min(map(seconds, ("float32", "float64")))


def ask(workers: Workers, function: Callable[..., Any], *arguments: Any) -> Any:
    return workers.result(workers.submit(function, *arguments))


@contextmanager
def utilisation(on_gpu: bool) -> Iterator[list[int]]:
    """The driver's readings of the time with a kernel running, in per cent."""
    if not on_gpu:
        yield [0]
        return
    readings: list[int] = []
    query = ["nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
    with subprocess.Popen([*query, "--loop-ms=100"], stdout=subprocess.PIPE, text=True) as meter:
        try:
            yield readings
        finally:
            meter.terminate()
        readings += map(int, meter.communicate()[0].split())


def run(workers: Workers, task: Task, graphs: int) -> tuple[pa.Table, float]:
    """The rows, and how many came a second."""
    start, plan = time.perf_counter(), [replace(task, realizations=range(graphs))]
    rows = pa.concat_tables(rows for _, rows in workers.run(plan, "", workers.mailbox()))
    return rows, graphs / (time.perf_counter() - start)


def sustained(workers: Workers, task: Task, seconds: float, peer: float) -> str:
    least = 3 * workers.count() * (64 if workers.site.gpu else 1)
    run(workers, task, least)  # compiles
    graphs = max(round(run(workers, task, least)[1] * seconds), least)
    with utilisation(bool(workers.site.gpu)) as busy:
        rows, rate = run(workers, task, graphs)
    redone = np.mean(np.array(rows["backend"]) == "cpu")
    return (
        f"  k={task.point.k:g} {task.measure.name}: {rate:,.0f} graphs a second, {rate / peer:.2f}×"
        f" eigvalsh; busy {np.mean(busy):.0f}%; {redone:.1%} redone on the CPU"
    )


def main(
    sizes: str = "500,1000",
    seconds: float = 8,
    backend: str | None = None,
    workers: int | None = None,
) -> None:
    """Sampling and whole rows, against bare batched eigvalsh. --seconds is for each timing."""
    names = [backend] if backend else [*filter(installed, LIBRARIES)]
    if not names:
        sys.exit("Neither JAX nor PyTorch is installed. Install one, and rerun.")
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    passed = True
    for name in names:
        devices = Devices(name, workers)
        devices.fill([task_of(max(map(int, sizes.split(","))), 5, "precise")], workers)
        for n in map(int, sizes.split(",")):
            print(f"n={n}, {devices.count()} workers with {name} on {devices.site.hardware}")
            peer = ask(devices, eigvalsh_rate, name, n)
            print(f"  eigvalsh: {peer:,.0f} graphs a second")
            for k in DEGREES:
                sound, text = ask(devices, check, name, n, k)
                passed &= sound
                print(text)
                for measure in ("energy", "precise"):
                    print(sustained(devices, task_of(n, k, measure), seconds, peer))
        devices.close()
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    typer.run(main)
