"""The unit of work: some rows of one point. This is all that a worker runs."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from compute.accuracy import Accuracy
from compute.measures import MEASURES, Measurer
from compute.summary import Row
from ingest.models import Model, spell
from store.errors import RunError
from store.schema import REALIZATIONS, SAMPLED

_measurer = lru_cache(maxsize=256)(Measurer)


@dataclass(frozen=True)
class Task:
    point: Model
    measure: str
    seed: int
    realizations: range
    accuracy: Accuracy


def run_task(task: Task, run: str) -> pa.Table:
    point = task.point
    shared = {
        "curve": point.curve,
        "model": point.name,
        "n": point.n,
        "k": point.k,
        "delta": point.delta,
        "measure": task.measure,
        "source": SAMPLED,
        "seed": task.seed,
        "run": run,
        "backend": "cpu",
    }
    rows = [shared | {"realization": each} | _solve(task, each) for each in task.realizations]
    return pa.Table.from_pylist(rows, REALIZATIONS)


def _solve(task: Task, realization: int) -> Row:
    """Measure one graph. A failure is redone in float64, and a second failure stops the run."""
    point = task.point
    graph = point.realize(task.measure, task.seed, realization)
    for precision in dict.fromkeys((task.accuracy.precision, "float64")):
        try:
            row = MEASURES[task.measure](_measurer(point, task.accuracy), graph, precision)
        except np.linalg.LinAlgError as error:
            cause = str(error)
            continue
        if all(map(math.isfinite, [row["energy"], row.get("energy_slope", 0), *row["controls"]])):
            return row
        cause = "a result is not finite"
    raise RunError(
        f"A graph could not be solved, even in float64: {cause}. It is {point.curve}, "
        f"delta {spell(point.delta)}, measure {task.measure}, seed {task.seed}, realization "
        f"{realization}. Finished rows are kept. Please report this row as a fault."
    )
