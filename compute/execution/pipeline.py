"""Keep a device busy: while it solves one batch, other threads sample and finish theirs."""

import math
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa

from compute import machine
from compute.execution.agreement import disagreement
from compute.execution.tasks import Task, rows_on_cpu, run_task
from compute.planning.accuracy import choose_accuracy
from compute.solvers.device import batch
from compute.solvers.device.backend import Backend, load
from compute.solvers.retry import first_sound
from compute.summaries.base import Row, Subject
from compute.summaries.controls import has_controls
from ingest.graph import Graph
from ingest.models.ppm import PlantedPartition
from store.errors import RunError
from store.files import joined

THREADS = 3  # one sampling, one on the device, one finishing
# Bytes for each pair of nodes: matrices of the working precision, most of them the eigensolver's
# workspace, and the float64 temporaries of the resolvent.
MATRICES, RESOLVENT_BYTES = 10, 64
SECULAR_BYTES = 4096  # for each node
# Matrix entries in a batch. Beyond this the device gains nothing, and the pipeline fills slowly.
GPU_ENTRIES, CPU_ENTRIES = 2**27, 2**20
MOST_GRAPHS = 256
SHORTAGE_SECONDS = 600  # after which a halved batch tries its full size again
# The solvers change their method with n, for the last time below this range's top.
TRIAL_NODES, TRIAL_GRAPHS = (64, 1200), 4


def graph_bytes(task: Task, precision: str) -> int:
    pair = MATRICES * np.dtype(precision).itemsize
    pair += RESOLVENT_BYTES if task.measure.has_slope else 0
    return pair * task.point.n**2 + SECULAR_BYTES * task.point.n


def fits(task: Task, free_bytes: float) -> bool:
    """Whether the task has a device path, and room on it."""
    has_path = task.dense and has_controls(task.point) and task.extra is None
    return has_path and graph_bytes(task, task.accuracy.precision) <= free_bytes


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
            size = max(self.batch_size(rows[0], rows[0].accuracy.precision), 1)
            batches += [rows[at : at + size] for at in range(0, len(rows), size)]
        with ThreadPoolExecutor(THREADS) as threads:
            return joined(threads.map(lambda rows: self._run_batch(rows, run), batches))

    def batch_size(self, task: Task, precision: str) -> int:
        """0 if not even one graph fits."""
        each = graph_bytes(task, precision)
        entries = GPU_ENTRIES if self.backend.gpu else CPU_ENTRIES
        most = min(max(entries // task.point.n**2, 1), MOST_GRAPHS, self.free_bytes // each)
        return self._sizes.setdefault(each, 1 << most.bit_length() >> 1)

    def _run_batch(self, singles: list[Task], run: str) -> pa.Table:
        """Each task has one row."""
        if not fits(singles[0], self.free_bytes):
            return joined(run_task(task, run) for task in singles)
        graphs = [task.graph(task.realizations[0]) for task in singles]
        results = self._solve(singles, graphs, singles[0].accuracy.precision)
        rows = map(self._row, singles, graphs, results)
        return joined(
            task.keyed(run, [*islice(rows, len(task.realizations))]) for task in _rejoined(singles)
        )

    def _row(self, task: Task, graph: Graph, batched: batch.Result | None) -> Row:
        """From the batch, or else alone in float64, or else on the CPU, which also copes with
        repeated eigenvalues.
        """

        def attempt(way: str) -> Row:
            if way == "cpu":
                return next(rows_on_cpu(replace(task, accuracy=task.accuracy.in_float64)))
            found = (
                batched if way == task.accuracy.precision else self._solve([task], [graph], way)[0]
            )
            if found is None:
                raise np.linalg.LinAlgError("the device failed")
            solution = found.checked(graph, task.point)
            subject = Subject(graph, solution, task.point, task.realizations[0], task.accuracy)
            return task.measure.row(subject) | {"backend": self.backend.name}

        return first_sound((task.accuracy.precision, "float64", "cpu"), attempt)

    def _solve(
        self, singles: list[Task], graphs: list[Graph], precision: str
    ) -> list[batch.Result | None]:
        task, points = singles[0], [each.point for each in singles]
        solutions: list[batch.Result | None] = []
        rule = task.accuracy.rule if task.measure.has_slope else None
        while (rest := graphs[len(solutions) :]) and (most := self.batch_size(task, precision)):
            chunk = rest[:most]
            size = min(self.backend.padded(len(chunk)), most)
            own = points[len(solutions) :][: len(chunk)]
            packed = batch.pack(task.point, chunk, size)
            try:
                with self._lock:
                    start = time.perf_counter()
                    found = batch.solve(self.backend, own, packed, precision, rule)
                    solutions += found[: len(chunk)]
                    self.busy_seconds += time.perf_counter() - start
            except Exception as error:
                if (failure := self.backend.failure(error)) is MemoryError:
                    self._sizes[graph_bytes(task, precision)] = size // 2
                    self._halved = time.monotonic()
                elif failure is np.linalg.LinAlgError:
                    solutions += [None] * len(chunk)
                else:
                    raise
        return solutions + [None] * len(rest)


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
