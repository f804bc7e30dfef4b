"""The unit of work: some rows of one point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from compute.planning.accuracy import Accuracy
from compute.solvers.retry import first_sound
from compute.summaries.base import Row, Subject
from compute.summaries.extra import Extra, Replay
from compute.summaries.measures import Measure
from ingest.graph import Graph
from ingest.models import Model
from ingest.models.base import Planted
from ingest.spelling import spell
from store.errors import RunError, UserError
from store.files import as_table
from store.schema import SAMPLED, TABLES

STAGED_ENTRIES = 400_000  # of the matrices that are held at once


@dataclass(frozen=True)
class Task:
    point: Model
    measure: Measure
    seed: int
    realizations: range
    accuracy: Accuracy
    extra: Extra | None = None  # if given, this alone is found, for rows already stored
    pace: float = 1  # the time that its graphs take, over the formula's

    @property
    def table(self) -> str:
        return self.extra.table if self.extra else "realizations"

    @property
    def dense(self) -> bool:
        return self.extra.dense if self.extra else self.measure.is_dense(self.point)

    def split(self, size: int) -> Iterator[Task]:
        for start in range(0, len(self.realizations), size):
            yield replace(self, realizations=self.realizations[start : start + size])

    def graph(self, realization: int) -> Graph:
        return self.point.realize(self.measure.name, self.seed, realization)

    def keyed(self, run: str, rows: list[Row]) -> pa.Table:
        """Its first rows, each with its key."""
        key = {"measure": self.measure.name, "source": SAMPLED, "seed": self.seed, "run": run}
        shared, columns = self.point.columns | key, TABLES[self.table]
        if self.extra:
            shared = {name: value for name, value in shared.items() if name in columns}
        else:
            columns = columns | self.measure.columns
        numbered = zip(self.realizations, rows, strict=False)
        return as_table([shared | row | {"realization": at} for at, row in numbered], columns)


def run_task(task: Task, run: str) -> pa.Table:
    return task.keyed(run, [*rows_on_cpu(task)])


def rows_on_cpu(task: Task) -> Iterator[Row]:
    """Small graphs go through each stage together, so that its code stays in the cache."""
    point, measure, accuracy = task.point, task.measure, task.accuracy
    together = int(STAGED_ENTRIES / point.n / (point.mean_degree + 4 + task.dense * point.n / 4))
    if together < 2 or task.extra or not isinstance(point, Planted):
        yield from _one_by_one(task)
        return
    for part in task.split(together):
        try:
            graphs = [*map(task.graph, part.realizations)]
            solutions = [measure.solve(graph, point, accuracy) for graph in graphs]
            rows = [
                measure.row(Subject(graph, solution, point, at, accuracy)) | {"backend": "cpu"}
                for graph, solution, at in zip(graphs, solutions, part.realizations, strict=True)
            ]
        except UserError, np.linalg.LinAlgError:
            rows = [*_one_by_one(part)]
        yield from rows


def _one_by_one(task: Task) -> Iterator[Row]:
    """A graph that fails is redone in float64, and a second failure stops the run."""
    for realization in task.realizations:
        try:
            yield _row(task, realization)
        except UserError as error:
            raise error.at(_place(task, realization)) from None
        except np.linalg.LinAlgError as error:
            raise RunError(
                f"A graph could not be solved, even in float64: {error}. It is "
                f"{_place(task, realization)}. Finished rows are kept. "
                "Please report this row as a fault."
            ) from None


def _row(task: Task, realization: int) -> Row:
    if task.extra:
        return task.extra.row(Replay(task.point, task.measure.name, task.seed, realization))
    graph = task.graph(realization)

    def attempt(accuracy: Accuracy) -> Row:
        return task.measure.of(graph, task.point, accuracy, realization) | {"backend": "cpu"}

    return first_sound((task.accuracy, task.accuracy.in_float64), attempt)


def _place(task: Task, realization: int) -> str:
    return (
        f"{task.point.curve}, delta {spell(task.point.delta)}, measure {task.measure.name}, "
        f"seed {task.seed}, realization {realization}"
    )
