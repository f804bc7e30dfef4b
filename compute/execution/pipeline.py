"""Keep a device busy: while it solves one batch, other threads sample and finish theirs."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import cast

import numpy as np
import pyarrow as pa

from compute import machine
from compute.execution.agreement import disagreement
from compute.execution.tasks import Task, rows_on_cpu, run_task
from compute.planning.accuracy import choose_accuracy
from compute.solvers.device import batch
from compute.solvers.device.backend import Backend, load
from compute.solvers.device.householder import bordered_size
from compute.solvers.solution import Solution
from compute.summaries.base import Row, Subject
from compute.summaries.controls import has_controls
from ingest.graph import Graph
from ingest.models.blocks import BlockModel
from ingest.models.ppm import PlantedPartition
from store.errors import RunError
from store.files import joined

THREADS = 3  # one sampling, one on the device, one finishing
# Bytes for each pair of nodes: matrices of the working precision, with each thread's reflections,
# and the float64 temporaries of the resolvent.
MATRICES, RESOLVENT_BYTES = 10, 64
# Matrix entries in a batch. Beyond this the device gains nothing, and the pipeline fills slowly.
GPU_ENTRIES, CPU_ENTRIES = 2**27, 2**20
MOST_GRAPHS = 256
SHORTAGE_SECONDS = 600  # after which a halved batch tries its full size again
# The libraries choose their kernels by n, much alike beyond this range's top.
TRIAL_NODES, TRIAL_GRAPHS = (64, 1200), 4


def graph_bytes(task: Task) -> int:
    pair = MATRICES * np.dtype(task.accuracy.precision).itemsize
    pair += RESOLVENT_BYTES if task.measure.has_slope else 0
    return pair * bordered_size(task.point.n) ** 2


def _full_batch(task: Task, entries: int) -> int:
    return min(max(entries // task.point.n**2, 1), MOST_GRAPHS)


def full_batch_bytes(task: Task) -> int:
    return _full_batch(task, GPU_ENTRIES) * graph_bytes(task)


def fits(task: Task, free_bytes: float) -> bool:
    """Whether the task has a device path, and room on it."""
    has_path = task.dense and has_controls(task.point) and task.extra is None
    return has_path and graph_bytes(task) <= free_bytes


class Pipeline:
    """One process's use of its device."""

    def __init__(self, backend: Backend, free_bytes: int) -> None:
        self.backend, self.free_bytes = backend, free_bytes
        self.busy_seconds = 0.0
        self._lock = threading.Lock()
        self._sizes: dict[int, int] = {}  # graphs in a batch, by the bytes of one
        self._halved = -math.inf  # when a batch last ran out of memory
        self._vouched: set[tuple[int, str, str]] = set()

    def run(self, tasks: list[Task], run: str) -> pa.Table:
        if self.backend.gpu:
            for task in tasks:
                self.vouch(task)
        return self._run(tasks, run)

    def vouch(self, task: Task) -> None:
        """Before its first rows of a size, a GPU must match the CPU on a few known graphs."""
        n = int(np.clip(task.point.n // 2 * 2, *TRIAL_NODES))
        if (kind := (n, task.measure.name, task.accuracy.precision)) in self._vouched:
            return
        point = PlantedPartition(n, 5, 6)
        accuracy = replace(choose_accuracy(point, 1), precision=task.accuracy.precision)
        trial = Task(point, task.measure, 0, range(TRIAL_GRAPHS), accuracy)
        shares = disagreement(trial, self._run([trial], ""))
        if wrong := [name for name, share in shares.items() if share > 1]:
            raise RunError(
                f"The {self.backend.gpu} disagrees with the CPU on {', '.join(wrong)} at n = {n}, "
                "so none of its rows there were stored. Use --backend cpu, and please report this."
            )
        self._vouched.add(kind)

    def _run(self, tasks: list[Task], run: str) -> pa.Table:
        if time.monotonic() - self._halved > SHORTAGE_SECONDS:
            self._sizes.clear()
        # A batch spans the points of a curve, so that a few rows at each of many still fill it.
        alike: dict[object, list[Task]] = defaultdict(list)
        for task in tasks:
            rule = task.accuracy.rule if task.measure.has_slope else None
            alike[task.point.curve, task.measure, task.accuracy.precision, rule] += task.split(1)
        batches = []
        for rows in alike.values():
            size = max(self.batch_size(rows[0]), 1)
            batches += [rows[at : at + size] for at in range(0, len(rows), size)]
        with ThreadPoolExecutor(THREADS) as threads:
            return joined(threads.map(lambda rows: self._run_batch(rows, run), batches))

    def batch_size(self, task: Task) -> int:
        """0 if not even one graph fits."""
        each = graph_bytes(task)
        full = _full_batch(task, GPU_ENTRIES if self.backend.gpu else CPU_ENTRIES)
        most = min(full, self.free_bytes // each)
        return self._sizes.setdefault(each, 1 << most.bit_length() >> 1)

    def _run_batch(self, singles: list[Task], run: str) -> pa.Table:
        """Each task has one row."""
        if not fits(singles[0], self.free_bytes):
            return joined(run_task(task, run) for task in singles)
        graphs = [task.graph(task.realizations[0]) for task in singles]
        rows = map(self._row, singles, graphs, self._solve(singles, graphs), strict=True)
        return joined(
            task.keyed(run, [*islice(rows, len(task.realizations))]) for task in _rejoined(singles)
        )

    def _row(self, task: Task, graph: Graph, found: Solution | None) -> Row:
        """A graph that failed on the device is redone on the CPU, in float64."""
        if found:
            with suppress(np.linalg.LinAlgError):
                subject = Subject(graph, found, task.point, task.realizations[0], task.accuracy)
                return task.measure.row(subject) | {"backend": self.backend.name}
        return next(rows_on_cpu(replace(task, accuracy=task.accuracy.in_float64)))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            start = time.perf_counter()
            yield
            self.busy_seconds += time.perf_counter() - start

    def _solve(self, singles: list[Task], graphs: list[Graph]) -> list[Solution | None]:
        task, points = singles[0], [cast(BlockModel, each.point) for each in singles]
        rule = task.accuracy.rule if task.measure.has_slope else None
        solutions: list[Solution | None] = []
        while (left := len(graphs) - len(solutions)) and (most := self.batch_size(task)):
            part = slice(len(solutions), len(solutions) + most)
            size = self.backend.padded(min(left, most), most)
            settings = task.accuracy.precision, rule, task.measure.has_spectrum
            try:
                chunk = batch.Batch(points[part], graphs[part], size, *settings)
                solutions += batch.solve(self.backend, chunk, self._turn)
            except Exception as error:
                if (failure := self.backend.failure(error)) is MemoryError:
                    self._sizes[graph_bytes(task)] = size // 2
                    self._halved = time.monotonic()
                elif failure is np.linalg.LinAlgError:
                    solutions += [None] * min(left, most)
                else:
                    raise
        return solutions + [None] * left


def _rejoined(singles: list[Task]) -> list[Task]:
    """With consecutive rows of one stream as one task again."""
    tasks = singles[:1]
    for task in singles[1:]:
        last, (start, stop) = tasks[-1], (task.realizations.start, task.realizations.stop)
        if (last.point, last.seed, last.realizations.stop) == (task.point, task.seed, start):
            tasks[-1] = replace(last, realizations=range(last.realizations.start, stop))
        else:
            tasks.append(task)
    return tasks


_creation = threading.Lock()


@cache
def _pipeline(name: str) -> Pipeline:
    backend = load(name)
    return Pipeline(backend, backend.free_gpu_bytes() if backend.gpu else machine.usable_memory())


def pipeline(name: str) -> Pipeline:
    """This process's one pipeline for a back end. A Dask worker's threads share it."""
    with _creation:
        return _pipeline(name)
