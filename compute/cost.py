"""Rough forecasts of a graph's time, memory and noise. They shape plans, and never results."""

import math

from compute import machine
from compute.tasks import Task
from ingest.models import Model
from store.errors import InputError

WORKER_BYTES = 300e6  # the interpreter, the libraries and the compiled kernels
PAIR_BYTES = 12  # in float64, which any graph may need: the tiles and reflectors, or A² and M
EDGE_BYTES = 80


def seconds_per_graph(task: Task) -> float:
    n, k = task.point.n, task.point.k
    cube = n**3 / machine.flops() * (1.7 if task.accuracy.precision == "float64" else 1)
    seconds = 3e-4 + 1.7 * cube + 4e-9 * n**2 + 1.5e-8 * n * k
    if task.measure == "precise":
        seconds += task.accuracy.rule.nodes * (4e-5 + 1.6 * cube + n**2 * (4e-9 + 4e-11 * k))
    return seconds


def seconds(task: Task) -> float:
    return len(task.realizations) * seconds_per_graph(task)


def noise(point: Model, measure: str) -> float:
    """The standard error that one graph a point would give ΔE around the threshold."""
    if measure == "precise":
        return 0.03 * (1000 / point.n) ** 0.3
    return 0.5 * math.sqrt(point.k)


def worker_bytes(point: Model) -> float:
    return WORKER_BYTES + PAIR_BYTES * point.n**2 + EDGE_BYTES * point.n * point.k / 2


def require_room(point: Model) -> None:
    """Refuse a graph that not even one worker could hold."""
    free = machine.usable_memory()
    if worker_bytes(point) > free:
        linear, room = EDGE_BYTES * point.k / 4, max(free - WORKER_BYTES, 0)
        largest = (math.sqrt(linear**2 + PAIR_BYTES * room) - linear) / PAIR_BYTES
        raise InputError(
            f"n = {point.n} needs {worker_bytes(point) / 1e9:,.1f} GB for its dense matrix, and "
            f"{free / 1e9:.1f} GB of memory is free. Use n from 4 to {int(largest) // 2 * 2}."
        )
