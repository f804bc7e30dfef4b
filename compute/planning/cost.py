"""Rough forecasts of a graph's time and noise. They shape plans, and never results."""

import math

from compute import machine
from compute.execution.tasks import Task
from compute.summaries.measures import DEGREES, EIGENVECTORS, EXTREMES, Measure
from ingest.models import Model

START_SECONDS = 3  # of the command and its workers


def seconds_per_graph(task: Task) -> float:
    own = task.point.sampling_seconds + (task.extra.seconds(task.point) if task.extra else 0)
    return task.pace * (own + (_dense_seconds(task) if task.dense else _sparse_seconds(task)))


def _sparse_seconds(task: Task) -> float:
    point, measure = task.point, task.measure
    if task.extra or measure is DEGREES:
        return 2e-4
    # The extremes' solve also serves to find two groups by modularity.
    n, searches = point.n, sum(name.endswith("_overlap") for name in measure.columns)
    solves = 1 if measure is EXTREMES else 1 + searches * min(point.groups - 1, 20) / 8
    solves += 40 if measure is EIGENVECTORS else 0
    spill = max(n / 1e5, 1)  # out of the cache, which the probes' wider blocks feel more
    steps = 16 * n**0.3 * solves * spill**0.1
    steps += (300 + 3e7 / n) * spill**0.5 if measure.has_energy else 0
    # A multigraph's repeated edges share an entry, and its hubs shorten the solve.
    return 1.5e-3 + steps * n * (4 + min(point.mean_degree, point.k)) * 5.5e-10


def _dense_seconds(task: Task) -> float:
    n, k = task.point.n, task.point.mean_degree
    cube = n**3 / machine.flops() * (1.7 if task.accuracy.precision == "float64" else 1)
    seconds = 1.2e-3 + 2.5 * cube + 1e-8 * n**2
    if task.point.of_network and not task.point.is_random:  # the Bethe Hessian is reduced too
        seconds *= 2
    if task.measure is EIGENVECTORS and not task.extra:
        seconds *= 4
    if task.measure.has_slope and not task.extra:
        seconds += task.accuracy.rule.order * (3e-4 + 1.3 * cube + n**2 * (2e-9 + 5e-11 * k))
    return seconds


def seconds(task: Task) -> float:
    return len(task.realizations) * seconds_per_graph(task)


def noise(point: Model, measure: Measure) -> float:
    """The standard error that one graph a point would give ΔE around the threshold."""
    if measure.has_slope:
        return 0.02 * (1000 / point.n) ** 0.3
    return 0.5 * math.sqrt(point.k)


def worker_bytes(task: Task) -> float:
    extra = task.extra.bytes(task.point) if task.extra else 0
    return extra + machine.worker_bytes(task.point.n, task.point.mean_degree, task.dense)
