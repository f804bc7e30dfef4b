"""What a run tells the user: its plan and its progress."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from compute.execution.tasks import Task
from compute.execution.workers import Workers
from compute.planning import cost
from store.models import titles
from store.words import counted

LOG_SECONDS = 30  # between lines of progress, where there is no terminal to redraw
MOST_CURVES = 30  # that a plan or a closing table lists


def console(**options: Any) -> Console:
    """Users' text stays text. In a notebook with no widgets, it writes as it would to a log."""
    notebook = None if find_spec("ipywidgets") else False
    return Console(markup=False, highlight=False, emoji=False, force_jupyter=notebook, **options)


def duration(seconds: float) -> str:
    for unit, size in (("years", 365 * 86400), ("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def graphs_in(plan: list[Task]) -> int:
    return sum(len(task.realizations) for task in plan)


def describe(plan: list[Task], workers: Workers) -> str:
    lines, names = [], titles({task.point.curve for task in plan})
    for (curve, work), group in itertools.groupby(plan, lambda t: (t.point.curve, _work(t))):
        tasks = list(group)
        precisions = " and ".join(sorted({task.accuracy.precision for task in tasks}))
        graphs, points = graphs_in(tasks), len({task.point for task in tasks})
        line = f"{names[curve]}: {counted(graphs, 'graph')} at {counted(points, 'point')}, {work}"
        lines.append(f"{line}, {precisions}" if tasks[0].dense else line)
    if len(lines) > MOST_CURVES:
        lines[MOST_CURVES:] = [
            f"…and {len(lines) - MOST_CURVES:,} more, {graphs_in(plan):,} graphs in all"
        ]
    return "\n".join([*lines, _resources(plan, workers)])


def _work(task: Task) -> str:
    if task.extra:
        return task.extra.title
    estimated = task.measure.has_energy and not task.dense
    return f"measure {task.measure.name}" + (", estimated" if estimated else "")


def _resources(plan: list[Task], workers: Workers) -> str:
    site, count, work = workers.site, workers.count(), sum(map(cost.seconds, plan))
    if count == 0:
        return f"No worker has joined the cluster yet. One core would take {duration(work)}."
    who = counted(count, "GPU worker" if site.gpu else "CPU worker")
    if site.backend != "cpu":
        where = f"{site.gpu}, {site.device_bytes / 1e9:.0f} GB free" if site.gpu else "no GPU"
        beside = (
            f", and {counted(workers.helpers.count(), 'CPU worker')}" if workers.helpers else ""
        )
        return f"{who} with {site.backend} ({where}){beside}. One core would take {duration(work)}."
    wall = cost.START_SECONDS + max(work / count, *map(cost.seconds_per_graph, plan))
    memory = max(map(cost.worker_bytes, plan))
    return f"{who}, memory up to {memory / 1e9:.2f} GB each, estimated time {duration(wall)}"


class Meter:
    """Progress through one round. The time left comes from the pace so far, by estimated cost."""

    def __init__(self, bar: Progress, plan: list[Task], label: str) -> None:
        self._bar, self._label = bar, label
        self._graphs, self._all_graphs = 0, graphs_in(plan)
        self._work, self._all_work = 0.0, sum(map(cost.seconds, plan))
        self._first: tuple[float, float] | None = None
        self._logged = time.monotonic()
        self._line = bar.add_task(f"{label}starting workers", total=self._all_work)

    def advance(self, tasks: list[Task]) -> None:
        now = time.monotonic()
        self._graphs += graphs_in(tasks)
        self._work += sum(map(cost.seconds, tasks))
        text = f"{self._label}{self._graphs:,} of {counted(self._all_graphs, 'graph')}"
        if self._first is None:  # the first result also paid for start-up, so it sets no pace
            self._first = now, self._work
        else:
            pace = (now - self._first[0]) / (self._work - self._first[1])
            text += f", {duration(pace * (self._all_work - self._work))} left"
        self._bar.update(self._line, completed=self._work, description=text)
        if not self._bar.console.is_terminal and now - self._logged > LOG_SECONDS:
            self._bar.console.print(text)
            self._logged = now


@contextmanager
def progress(console: Console, plan: list[Task], label: str) -> Iterator[Meter]:
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}")
    drawn = console.is_terminal or console.is_jupyter
    with Progress(*columns, console=console, transient=True, disable=not drawn) as bar:
        yield Meter(bar, plan, label)
