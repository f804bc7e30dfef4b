"""Rough forecasts of a graph's time and noise. They shape plans, and never results."""

import math

from compute.execution import machine
from compute.execution.tasks import Task
from ingest.models import Model

START_SECONDS = 2  # of the command and its workers


def seconds_per_graph(task: Task) -> float:
    own = task.point.sampling_seconds + (task.statistic.seconds if task.statistic else 0)
    return task.pace * (own + _solving_seconds(task))


def _solving_seconds(task: Task) -> float:
    n, k = task.point.n, task.point.mean_degree
    if task.statistic and not task.dense:
        return 2e-4
    if not task.dense:
        steps = 8 * n**0.3 * (2 if task.measure == "detection" else 1)
        if task.measure == "energy":
            steps += 200 + 2e7 / n
        return 1e-3 + steps * n * (4 + k) * 6e-10 * max(n / 1e5, 1) ** 0.5
    cube = n**3 / machine.flops() * (1.7 if task.accuracy.precision == "float64" else 1)
    seconds = 8e-4 + 1.5 * cube + 7e-9 * n**2
    if task.measure == "precise" and not task.statistic:
        seconds += task.accuracy.rule.nodes * (2e-4 + 1.25 * cube + n**2 * (7e-9 + 7e-11 * k))
    return seconds


def seconds(task: Task) -> float:
    return len(task.realizations) * seconds_per_graph(task)


def noise(point: Model, measure: str) -> float:
    """The standard error that one graph a point would give ΔE around the threshold."""
    if measure == "precise":
        return 0.03 * (1000 / point.n) ** 0.3
    return 0.5 * math.sqrt(point.k)


def worker_bytes(task: Task) -> float:
    return machine.worker_bytes(task.point.n, task.point.mean_degree, task.dense)
