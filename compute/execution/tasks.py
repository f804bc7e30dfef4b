"""The unit of work: some rows of one point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa

from compute.planning.accuracy import Accuracy
from compute.summaries.measures import MEASURES, Measurer, exact_nodes
from compute.summaries.statistic import Statistic
from compute.summaries.summarize import Row, with_groups
from ingest.graph import Graph
from ingest.models import Model
from ingest.models.nulls import Null, Observed
from ingest.spelling import spell
from store.errors import RunError, UserError
from store.schema import SAMPLED, TABLES

MOST_KEPT_NODES = 20_000


@dataclass(frozen=True)
class Task:
    point: Model
    measure: str
    seed: int
    realizations: range
    accuracy: Accuracy
    keep_spectrum: bool = False
    statistic: Statistic | None = None  # if given, this alone is found, for rows already stored
    pace: float = 1  # the time that its graphs take, over the formula's

    @property
    def table(self) -> str:
        return "statistics" if self.statistic else "realizations"

    @property
    def dense(self) -> bool:
        if self.statistic:
            return self.statistic.of_spectrum
        small = self.measure == "energy" and self.point.n <= exact_nodes(self.point)
        return small or self.keep_spectrum or self.measure == "precise"

    @property
    def measurer(self) -> Measurer:
        return _measurer(self.point, self.accuracy, self.keep_spectrum)

    def split(self, size: int) -> Iterator["Task"]:
        for start in range(0, len(self.realizations), size):
            yield replace(self, realizations=self.realizations[start : start + size])


_measurer = lru_cache(maxsize=256)(Measurer)


def run_task(task: Task, run: str) -> pa.Table:
    return table(task, run, [solve_on_cpu(task, each) for each in task.realizations])


def table(task: Task, run: str, rows: list[Row]) -> pa.Table:
    """The task's first rows, each with its key."""
    key = {"measure": task.measure, "source": SAMPLED, "seed": task.seed, "run": run}
    shared = task.point.columns | key
    numbered = zip(task.realizations, rows, strict=False)
    keyed = [shared | row | {"realization": each} for each, row in numbered]
    return pa.Table.from_pylist(keyed, TABLES[task.table])


def finish(task: Task, row: Row, graph: Graph, realization: int) -> Row:
    """Check a row, and keep its nodes if it is a network or a stream's first and not too large."""
    numbers = [value for value in row.values() if isinstance(value, float)]
    if not all(map(math.isfinite, numbers + row.get("controls", []))):
        raise np.linalg.LinAlgError("a result is not finite")
    first = realization == 0 and graph.n <= MOST_KEPT_NODES and not isinstance(task.point, Null)
    keep = first or isinstance(task.point, Observed)
    return with_groups(row, graph, many=task.measure != "extremes", keep_nodes=keep)


def solve_on_cpu(task: Task, realization: int) -> Row:
    """Measure one graph. A failure is redone in float64, and a second failure stops the run."""
    point = task.point
    place = (
        f"{point.curve}, delta {spell(point.delta)}, measure {task.measure}, seed {task.seed}, "
        f"realization {realization}"
    )
    try:
        graph = point.realize(task.measure, task.seed, realization)
        if task.statistic:
            return task.statistic.row(graph)
    except UserError as error:
        raise error.at(place) from None
    for precision in dict.fromkeys((task.accuracy.precision, "float64")):
        try:
            row = MEASURES[task.measure](task.measurer, graph, precision)
            return finish(task, row, graph, realization) | {"backend": "cpu"}
        except np.linalg.LinAlgError as error:
            cause = str(error)
    raise RunError(
        f"A graph could not be solved, even in float64: {cause}. It is {place}. "
        "Finished rows are kept. Please report this row as a fault."
    )
