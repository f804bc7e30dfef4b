"""Time one graph where no formula can foresee its cost: a network's null, or a user's model."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from numba.core import event
from threadpoolctl import threadpool_limits

from compute import machine
from compute.execution.tasks import Task, rows_on_cpu
from compute.planning import cost
from ingest.models.base import Planted
from store.errors import RunError

LEAST_SECONDS = 2  # of the whole job, by the formula
MOST_SECONDS = 120  # of the one graph
LEAST_TURNS = 8  # graphs for each worker, so that the pilot is a small part of the job

Kind = tuple[str, str, object]


class Pilots:
    """How many times the formula's time each kind of task takes."""

    def __init__(self) -> None:
        self._paces: dict[Kind, float] = {}

    def measure(self, plan: list[Task], workers: int) -> None:
        kinds = defaultdict(list)
        for task in plan:
            if not isinstance(task.point, Planted):
                kinds[_kind(task)].append(task)
        for kind, tasks in kinds.items():
            task = max(tasks, key=cost.seconds)
            if (
                sum(len(each.realizations) for each in tasks) >= LEAST_TURNS * workers
                and sum(map(cost.seconds, tasks)) > LEAST_SECONDS
                and cost.seconds_per_graph(task) < MOST_SECONDS
                and cost.worker_bytes(task) < machine.usable_memory()
            ):
                with suppress(RunError):  # the run will meet it again, and keep what comes first
                    self._paces[kind] = _seconds(task) / cost.seconds_per_graph(task)

    def timed(self, plan: list[Task]) -> list[Task]:
        if not self._paces:
            return plan
        return [replace(task, pace=self._paces.get(_kind(task), 1)) for task in plan]


def _kind(task: Task) -> Kind:
    return task.point.name, task.measure.name, task.statistic


def _seconds(task: Task) -> float:
    compiling: list[float] = []
    with threadpool_limits(1), event.install_timer("numba:compiler_lock", compiling.append):
        start = time.perf_counter()
        next(rows_on_cpu(task))
        seconds = time.perf_counter() - start
    return seconds - sum(compiling)
