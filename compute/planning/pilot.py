"""Time one graph where no formula can foresee its cost: a network's null, or a user's code."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from threadpoolctl import threadpool_limits

from compute import machine
from compute.execution.tasks import Task, rows_on_cpu
from compute.planning import cost
from compute.summaries.score import Score
from compute.summaries.statistic import LARGE_GRAPH
from ingest.jit import stopwatch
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
            if not isinstance(task.point, Planted) or _is_own_method(task):
                kinds[_kind(task)].append(task)
        for kind, tasks in kinds.items():
            task = max(tasks, key=cost.seconds)
            if _is_own_method(task) and task.point.n <= LARGE_GRAPH:
                # A method that fails here is refused before the store is touched.
                self._paces[kind] = _seconds(task) / cost.seconds_per_graph(task)
            elif (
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
    return task.point.name, task.measure.name, task.extra


def _is_own_method(task: Task) -> bool:
    return isinstance(task.extra, Score) and task.extra.function is not None


def _seconds(task: Task) -> float:
    with threadpool_limits(1), stopwatch() as seconds:
        next(rows_on_cpu(task))
    return seconds()
