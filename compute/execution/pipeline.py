"""Keep a device busy: while it solves one batch, other threads sample and finish theirs."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from compute.execution import machine
from compute.execution.tasks import Task, finish, run_task, solve_on_cpu, table
from compute.solvers.device import batch
from compute.solvers.device.backend import Backend, load
from compute.summaries.measures import has_controls
from compute.summaries.summarize import Row
from ingest.graph import Graph

THREADS = 3  # one sampling, one on the device, one finishing
# Bytes for each pair of nodes: matrices of the working precision, most of them the eigensolver's
# workspace, and the complex temporaries of the resolvent.
MATRICES, RESOLVENT_BYTES = 10, 80
SECULAR_BYTES = 4096  # for each node
# Matrix entries in a batch. Beyond this the device gains nothing, and the pipeline fills slowly.
GPU_ENTRIES, CPU_ENTRIES = 2**27, 2**20
MOST_GRAPHS = 256


def graph_bytes(task: Task, precision: str) -> int:
    pair = MATRICES * np.dtype(precision).itemsize + RESOLVENT_BYTES * (task.measure == "precise")
    return pair * task.point.n**2 + SECULAR_BYTES * task.point.n


def fits(task: Task, free_bytes: float) -> bool:
    """Whether the task has a device path, and room on it."""
    has_path = task.dense and has_controls(task.point) and task.statistic is None
    return has_path and graph_bytes(task, task.accuracy.precision) <= free_bytes


class Pipeline:
    """One process's use of its device."""

    def __init__(self, backend: Backend, free_bytes: int) -> None:
        self.backend, self.free_bytes = backend, free_bytes
        self.busy_seconds = 0.0
        self._lock = threading.Lock()
        self._sizes: dict[int, int] = {}  # graphs in a batch, by the bytes of one

    def run(self, tasks: list[Task], run: str) -> pa.Table:
        self._sizes.clear()  # a shortage of memory may have passed
        pieces = [
            piece
            for task in tasks
            for piece in task.split(max(self.batch_size(task, task.accuracy.precision), 1))
        ]
        with ThreadPoolExecutor(THREADS) as threads:
            return pa.concat_tables(threads.map(lambda task: self._run_batch(task, run), pieces))

    def batch_size(self, task: Task, precision: str) -> int:
        """0 if not even one graph fits."""
        each = graph_bytes(task, precision)
        entries = GPU_ENTRIES if self.backend.gpu else CPU_ENTRIES
        most = min(max(entries // task.point.n**2, 1), MOST_GRAPHS, self.free_bytes // each)
        return self._sizes.setdefault(each, 1 << most.bit_length() >> 1)

    def _run_batch(self, task: Task, run: str) -> pa.Table:
        if not fits(task, self.free_bytes):
            return run_task(task, run)
        graphs = [task.point.realize(task.measure, task.seed, each) for each in task.realizations]
        rows = self._attempt(task, graphs, task.accuracy.precision)
        for at, realization in enumerate(task.realizations):
            if rows[at] is None and task.accuracy.precision != "float64":
                alone = replace(task, realizations=task.realizations[at : at + 1])
                rows[at] = self._attempt(alone, graphs[at : at + 1], "float64")[0]
            if rows[at] is None:  # the CPU path also copes with repeated eigenvalues
                wide = replace(task, accuracy=replace(task.accuracy, precision="float64"))
                rows[at] = solve_on_cpu(wide, realization)
        return table(task, run, [row for row in rows if row is not None])

    def _attempt(self, task: Task, graphs: list[Graph], precision: str) -> list[Row | None]:
        """Each graph's row, or None where the device gave no sound one."""
        rows: list[Row | None] = [None] * len(graphs)
        for at, solution in enumerate(self._solve(task, graphs, precision)):
            if solution is not None:
                with suppress(np.linalg.LinAlgError):
                    row = batch.row_of(task, graphs[at], solution)
                    row = finish(task, row, graphs[at], task.realizations[at])
                    rows[at] = row | {"backend": self.backend.name}
        return rows

    def _solve(
        self, task: Task, graphs: list[Graph], precision: str
    ) -> list[batch.Solution | None]:
        solutions: list[batch.Solution | None] = []
        while (rest := graphs[len(solutions) :]) and (most := self.batch_size(task, precision)):
            chunk = rest[:most]
            size = self.backend.padded(len(chunk))
            packed = batch.pack(task.point, chunk, size)
            try:
                with self._lock:
                    start = time.perf_counter()
                    solutions += batch.solve(self.backend, task, packed, precision)[: len(chunk)]
                    self.busy_seconds += time.perf_counter() - start
            except Exception as error:
                if (failure := self.backend.failure(error)) is MemoryError:
                    self._sizes[graph_bytes(task, precision)] = size // 2
                elif failure is np.linalg.LinAlgError:
                    solutions += [None] * len(chunk)
                else:
                    raise
        return solutions + [None] * len(rest)


_creation = threading.Lock()


@cache
def _pipeline(name: str) -> Pipeline:
    backend = load(name)
    return Pipeline(backend, backend.free_gpu_bytes() if backend.gpu else machine.usable_memory())


def pipeline(name: str) -> Pipeline:
    """This process's one pipeline for a back end. A Dask worker's threads share it."""
    with _creation:
        return _pipeline(name)
