"""The unit of work: some rows of one point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from compute.accuracy import Accuracy
from compute.groups import node_columns
from compute.measures import DENSE_MEASURES, MEASURES, measurer
from compute.summary import VECTOR, Row
from ingest.graph import Graph
from ingest.models import Model, spell
from store.errors import RunError
from store.schema import REALIZATIONS, SAMPLED

MOST_KEPT_NODES = 20_000


@dataclass(frozen=True)
class Task:
    point: Model
    measure: str
    seed: int
    realizations: range
    accuracy: Accuracy

    @property
    def dense(self) -> bool:
        return self.measure in DENSE_MEASURES

    def split(self, size: int) -> Iterator["Task"]:
        for start in range(0, len(self.realizations), size):
            yield replace(self, realizations=self.realizations[start : start + size])


def run_task(task: Task, run: str) -> pa.Table:
    return table(task, run, [solve_on_cpu(task, each) for each in task.realizations])


def table(task: Task, run: str, rows: list[Row]) -> pa.Table:
    """The task's rows, each with its key."""
    point = task.point
    shared = {
        "curve": point.curve,
        "model": point.name,
        "n": point.n,
        "k": point.k,
        "gamma": getattr(point, "gamma", None),
        "delta": point.delta,
        "measure": task.measure,
        "source": SAMPLED,
        "seed": task.seed,
        "run": run,
    }
    numbered = zip(task.realizations, rows, strict=True)
    keyed = [shared | row | {"realization": each} for each, row in numbered]
    return pa.Table.from_pylist(keyed, REALIZATIONS)


def finish(row: Row, graph: Graph, realization: int) -> Row:
    """Check a row, and keep its nodes if it is a stream's first and not too large."""
    numbers = [value for value in row.values() if isinstance(value, float)]
    if not all(map(math.isfinite, numbers + row.get("controls", []))):
        raise np.linalg.LinAlgError("a result is not finite")
    vector = row.pop(VECTOR, None)
    keep = vector is not None and realization == 0 and graph.n <= MOST_KEPT_NODES
    return row | node_columns(graph, vector) if keep else row


def solve_on_cpu(task: Task, realization: int) -> Row:
    """Measure one graph. A failure is redone in float64, and a second failure stops the run."""
    point = task.point
    graph = point.realize(task.measure, task.seed, realization)
    for precision in dict.fromkeys((task.accuracy.precision, "float64")):
        try:
            row = MEASURES[task.measure](measurer(point, task.accuracy), graph, precision)
            return finish(row, graph, realization) | {"backend": "cpu"}
        except np.linalg.LinAlgError as error:
            cause = str(error)
    raise RunError(
        f"A graph could not be solved, even in float64: {cause}. It is {point.curve}, "
        f"delta {spell(point.delta)}, measure {task.measure}, seed {task.seed}, realization "
        f"{realization}. Finished rows are kept. Please report this row as a fault."
    )
