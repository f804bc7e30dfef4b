"""Check and time each installed back end on its device: python benchmarks/gpu.py

It needs only numpy, scipy, numba, pyarrow, typer, rich and JAX or PyTorch, and the toolkit need not
be installed. It ends with status 1 if a check fails.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

sys.path[0] = str(Path(__file__).resolve().parent.parent)

import numpy as np
import pyarrow as pa
import typer

from benchmarks import solvers
from benchmarks.baseline import adjacencies
from benchmarks.regression import intercept
from compute.execution.agreement import disagreement
from compute.execution.pipeline import Pipeline
from compute.execution.tasks import Task
from compute.planning.accuracy import choose_accuracy
from compute.solvers.device import algebra, batch
from compute.solvers.device.backend import LIBRARIES, Backend, installed, load
from compute.summaries.base import Subject
from compute.summaries.measures import MEASURES
from ingest.models.ppm import PlantedPartition

DEGREES = (5, 50)
MOST_GRAPHS = (
    64  # in a batch whose stages are timed; some solvers take tens of milliseconds a graph
)
CPU_DEVICE_BYTES = 2**31


def task_of(n: int, k: int, measure: str, graphs: int) -> Task:
    point = PlantedPartition(n, k, round(2 * k**0.5))
    return Task(point, MEASURES[measure], 0, range(graphs), choose_accuracy(point, 1))


def seconds_a_call(call: Callable[[], Any], seconds: float) -> float:
    call()  # compiles
    start, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - start < seconds:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def check(pipeline: Pipeline, n: int) -> bool:
    passed = True
    for k in DEGREES:
        task = task_of(n, k, "precise", 8)
        rows = pipeline.run([task], "")
        name, share = max(disagreement(task, rows).items(), key=lambda item: item[1])
        solved = rows["backend"].to_pylist().count(pipeline.backend.name)
        redone = sum(each != task.accuracy.precision for each in rows["precision"].to_pylist())
        passed &= (sound := share <= 1 and solved >= 7 and redone <= 2)
        print(
            f"  check k={k}: {'ok' if sound else 'FAILED'}. {solved} of 8 solved on the device, "
            f"{redone} redone in float64; worst is {name}, at {share:.2g} of its tolerance"
        )
    return passed


def time_stages(backend: Backend, task: Task, seconds: float) -> None:
    point, size = task.point, len(task.realizations)

    def show(name: str, call: Callable[[], Any], note: str = "") -> None:
        print(f"  {name:<36}{1e3 * seconds_a_call(call, seconds) / size:9.3f} ms a graph{note}")

    def on_device(name: str, function: Any, constants: int, *given: Any, note: str = "") -> Any:
        def call() -> Any:
            result = backend.compiled(function, constants)(backend, *given)
            backend.get((result[0] if isinstance(result, tuple) else result)[:1].sum())  # waits
            return result

        show(name, call, note)
        return call()

    def sample() -> list[Any]:
        return [task.graph(each) for each in task.realizations]

    graphs = sample()
    packed = batch.pack(point, graphs, size)
    solutions = batch.solve(backend, [point] * size, packed, "float32", None)
    sound = [
        pair for pair in zip(graphs, solutions, strict=True) if pair[1].modularity.is_determined
    ]
    show("host: sample and pack", lambda: batch.pack(point, sample(), size))
    show(
        "host: make rows",
        lambda: [task.measure.row(Subject(g, x.checked(g, point), point, 1)) for g, x in sound],
    )
    with backend.exact():
        edges, y = algebra.Edges(*map(backend.put, packed)), backend.put(np.ones(()))
        a = on_device("device: dense matrices", algebra.adjacency, 3, "float32", point.n, edges)
        system = on_device("device: eigensystem", algebra.eigensystem, 1, a)
        on_device("device: modularity", algebra.modularity, 2, "float32", a, system)
        given = "float32", edges, system, algebra.probabilities(backend, [point.runs] * size), y
        on_device("device: one resolvent node", algebra.pair_sums, 2, *given)
        on_device("candidate: Cholesky alone", solvers.cholesky, 1, a)
        exact = np.abs(np.linalg.eigvalsh(graphs[0].adjacency.toarray())).sum()
        for name, (solver, precision) in solvers.ENERGY_SOLVERS.items():
            matrices = backend.cast(a, precision)
            energy = backend.get(backend.compiled(solver, 1)(backend, matrices))[0]
            note = f", energy off by {abs(energy / exact - 1):.0e}"
            on_device(f"candidate: {name}", solver, 1, matrices, note=note)


def papers_rate(backend: Backend, task: Task, seconds: float) -> float:
    """Graphs a second by NumPy sampling and batched eigvalsh, in the faster precision."""
    point, size = task.point, len(task.realizations)
    graphs = adjacencies(point.n, point.k, point.delta, 0)

    def solve(precision: str) -> None:
        lower = backend.put(np.array([*islice(graphs, size)], precision))
        backend.get(backend.compiled(solvers.values_only, 1)(backend, lower + lower.mT))

    with backend.exact():
        return size / min(
            seconds_a_call(lambda each=each: solve(each), seconds)
            for each in ("float32", "float64")
        )


def sustained(pipeline: Pipeline, task: Task, seconds: float) -> tuple[pa.Table, float, float]:
    """Rows, graphs a second and the share of the time with a batch on the device."""
    size = pipeline.batch_size(task, "float32")
    one = seconds_a_call(lambda: pipeline.run([replace(task, realizations=range(size))], ""), 0)
    graphs = size * max(round(seconds / one), 3, 40 // size)
    start, before = time.perf_counter(), pipeline.busy_seconds
    rows = pipeline.run([replace(task, realizations=range(graphs))], "")
    elapsed = time.perf_counter() - start
    return rows, graphs / elapsed, (pipeline.busy_seconds - before) / elapsed


def compare(pipeline: Pipeline, n: int, k: int, theirs: float, seconds: float) -> None:
    rows, rate, busy = sustained(pipeline, task_of(n, k, "energy", 0), seconds)
    wide = np.mean(np.array(rows["precision"]) == "float64")
    print(
        f"  k={k} energy: {rate:,.1f} graphs a second, {rate / theirs:.2f}×; busy {busy:.0%}; "
        f"{wide:.0%} in float64"
    )
    rows, rate, busy = sustained(pipeline, task_of(n, k, "precise", 0), seconds)
    design = np.array([[1, *each[: len(rows) // 5]] for each in rows["controls"].to_pylist()])
    energies, slopes = rows["energy"].to_numpy(), rows["energy_slope"].to_numpy()
    plain = energies.var(ddof=1) / len(rows) * rate / theirs
    # On five points √k apart, the integrated slope's mean variance is 2k times the slope's, and
    # that of a difference of levels is twice a level's. The grid's own error is left out.
    by_level = plain / intercept(design, energies)[1] ** 2
    by_slope = plain / (k * intercept(design, slopes)[1] ** 2)
    print(
        f"  k={k} precise: {rate:,.1f} graphs a second; busy {busy:.0%}; to a given error in ΔE, "
        f"{by_level:,.0f}× by levels and {by_slope:,.0f}× by slopes"
    )


def main(sizes: str = "500,1000", seconds: float = 0.5, backend: str | None = None) -> None:
    """Ratios are against the paper's method on the faster library. --seconds is for each timing."""
    names = [backend] if backend else [*filter(installed, LIBRARIES)]
    if not names:
        sys.exit("Neither JAX nor PyTorch is installed. Install one, and rerun.")
    backends = [*map(load, names)]
    if on_gpu := [each for each in backends if each.gpu]:
        for each in set(backends) - set(on_gpu):
            print(f"{each.name} has only its CPU device here, and is left out.")
        pipelines = [Pipeline(each, each.free_gpu_bytes() // len(on_gpu)) for each in on_gpu]
    else:
        pipelines = [Pipeline(each, CPU_DEVICE_BYTES) for each in backends]
    passed = True
    for n in map(int, sizes.split(",")):
        task = task_of(n, 5, "energy", 0)
        sizes_of = {each: each.batch_size(task, "float64") for each in pipelines}
        # The peer gets as large a batch as we do.
        theirs = max(
            papers_rate(each.backend, replace(task, realizations=range(size)), seconds)
            for each, size in sizes_of.items()
        )
        for pipeline, size in sizes_of.items():
            task = replace(task, realizations=range(min(size, MOST_GRAPHS)))
            name, device = pipeline.backend.name, pipeline.backend.gpu or "the CPU device"
            print(f"n={n}, {name} {sys.modules[name].__version__} on {device}")
            print(f"  the paper's method: {theirs:,.1f} graphs a second")
            passed &= check(pipeline, n)
            time_stages(pipeline.backend, task, seconds)
            for k in DEGREES:
                compare(pipeline, n, k, theirs, 5 * seconds)
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    typer.run(main)
