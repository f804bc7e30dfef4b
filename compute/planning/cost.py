"""Rough forecasts of a graph's time and noise. They shape plans, and never results."""

import math

from compute import machine
from compute.detection import METHODS
from compute.execution.tasks import Task
from compute.summaries.measures import EXTREMES, Measure
from ingest.models import Model
from ingest.models.base import Planted

START_SECONDS = 3  # of the command and its workers


def seconds_per_graph(task: Task) -> float:
    own = task.point.sampling_seconds + (task.statistic.seconds if task.statistic else 0)
    return task.pace * (own + (_dense_seconds(task) if task.dense else _sparse_seconds(task)))


def _sparse_seconds(task: Task) -> float:
    if task.statistic:
        return 2e-4
    point, measure = task.point, task.measure
    n, groups = point.n, len(point.group_sizes) if isinstance(point, Planted) else 2
    # The extremes' solve also serves to find two groups by modularity. ARPACK finds any more.
    searches = sum(f"{name}_overlap" in measure.columns for name in METHODS)
    solves = searches if groups == 2 or measure is EXTREMES else 1 + searches * groups / 2
    steps = 16 * n**0.3 * solves + (300 + 3e7 / n if measure.has_energy else 0)
    return 1.5e-3 + steps * n * (4 + point.mean_degree) * 5.5e-10 * max(n / 1e5, 1) ** 0.5


def _dense_seconds(task: Task) -> float:
    n, k = task.point.n, task.point.mean_degree
    cube = n**3 / machine.flops() * (1.7 if task.accuracy.precision == "float64" else 1)
    seconds = 1.2e-3 + 2.5 * cube + 1e-8 * n**2
    if task.point.of_network and not task.point.is_random:  # the Bethe Hessian is reduced too
        seconds *= 2
    if task.measure.has_slope and not task.statistic:
        seconds += task.accuracy.rule.order * (3e-4 + 2 * cube + n**2 * (1e-8 + 1.5e-10 * k))
    return seconds


def seconds(task: Task) -> float:
    return len(task.realizations) * seconds_per_graph(task)


def noise(point: Model, measure: Measure) -> float:
    """The standard error that one graph a point would give ΔE around the threshold."""
    if measure.has_slope:
        return 0.03 * (1000 / point.n) ** 0.3
    return 0.5 * math.sqrt(point.k)


def worker_bytes(task: Task) -> float:
    return machine.worker_bytes(task.point.n, task.point.mean_degree, task.dense)
