"""Share a plan out among workers, whoever they are, with a bounded number of tasks in flight."""

import itertools
import math
import threading
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import Any

import pyarrow as pa

from compute.execution.discovery import Site, resolve
from compute.execution.mailbox import Mailbox, Send, packed, unpacked
from compute.execution.pipeline import fits, pipeline
from compute.execution.tasks import Task, rows_on_cpu
from compute.planning import cost
from compute.summaries.base import Row
from store.errors import RunError
from store.files import joined

# A bundle's size, in seconds of one core: long enough to hide the cost of sending it and of filling
# a GPU's pipeline, short enough to share out evenly.
CPU_BUNDLE, GPU_BUNDLE = 0.2, 60
MOST_BUNDLES_A_SECOND = 100  # that one process can collect
OVERDUE = 5  # seconds, after which a CPU worker sends its rows ahead, and starts no other graph

Bundle = list[Task]


def run_bundle(
    bundle: Bundle, run: str, backend: str, open_mailbox: Callable[[], Send]
) -> tuple[bytes, RunError | None]:
    """All that a worker does. It gives the rows it finished, and what stopped it, if anything."""
    if fits(bundle[0], math.inf) and (name := resolve(backend)) != "cpu":
        return packed(pipeline(name).run(bundle, run)), None
    finished: list[list[Row]] = [[] for _ in bundle]
    send, failure = open_mailbox(), None

    def so_far() -> bytes:
        begun = zip(bundle, [*map(list, finished)], strict=True)
        return packed(joined(task.keyed(run, rows) for task, rows in begun))

    def send_ahead() -> None:
        if finished[0]:
            send(bundle[0].table, so_far())

    overdue = threading.Timer(OVERDUE, send_ahead)
    overdue.start()
    try:
        for at, row in ((at, row) for at, task in enumerate(bundle) for row in rows_on_cpu(task)):
            finished[at].append(row)
            if not overdue.is_alive():
                break
    except RunError as error:
        failure = error
    finally:
        overdue.cancel()
    return so_far(), failure


def bundles(plan: list[Task], seconds: float) -> Iterator[Bundle]:
    """Cut up the plan. Each model and measure starts at once, so that on a first run different
    workers compile different kernels.
    """
    curves, begun = [], set()
    for _, group in itertools.groupby(plan, key=_kind):
        curves.append(_in_turns(tasks := [*group], seconds))
        if (code := (tasks[0].point.name, tasks[0].measure)) not in begun:
            begun.add(code)
            yield from itertools.islice(curves[-1], 1)
    yield from itertools.chain(*curves)


def _in_turns(curve: list[Task], seconds: float) -> Iterator[Bundle]:
    """A curve's points take turns, so a stopped run leaves a whole curve."""
    bundle: Bundle = []
    cuts = (task.split(math.ceil(seconds / cost.seconds_per_graph(task))) for task in curve)
    for turn in itertools.zip_longest(*cuts):
        for piece in filter(None, turn):
            bundle.append(piece)
            if sum(map(cost.seconds, bundle)) >= seconds:
                yield bundle
                bundle = []
    if bundle:
        yield bundle


class Workers(ABC):
    backend: str  # as the workers are told it
    site: Site  # of one of them
    helpers: Workers | None = None  # the cores that work beside some GPUs
    in_flight = 3  # bundles a worker, which keeps each busy while this process writes

    @abstractmethod
    def count(self) -> int:
        """How many bundles can run at once, just now."""

    @abstractmethod
    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    @abstractmethod
    def abandon(self) -> None:
        """Drop the work in flight."""

    @abstractmethod
    def result(self, future: Future[Any]) -> Any:
        """The future's value. A failure of the workers themselves becomes a RunError."""

    @abstractmethod
    def close(self) -> None: ...

    def mailbox(self) -> Mailbox:
        return Mailbox()

    def _bundle_seconds(self, total: float) -> float:
        count = max(self.count(), 1)
        usual = GPU_BUNDLE if self.site.gpu else max(CPU_BUNDLE, count / MOST_BUNDLES_A_SECOND)
        return min(usual, total / (self.in_flight * count))

    def run(
        self, plan: list[Task], run: str, mailbox: Mailbox
    ) -> Generator[tuple[Bundle, pa.Table]]:
        """Each bundle's rows as they come. Closing this early abandons the rest.

        Each pool takes more work as it finishes some, and so shares it by its own pace.
        """
        pools, total = [self, *filter(None, [self.helpers])], sum(map(cost.seconds, plan))
        seconds = {pool: pool._bundle_seconds(total / len(pools)) for pool in pools}
        waiting = _Waiting(plan, min(seconds.values()))
        running: dict[Future[Any], tuple[Workers, Bundle]] = {}
        failures: list[RunError] = []
        try:
            while True:
                # After a failure, the bundles in flight may finish but no more start.
                for pool in [] if failures else _with_room(pools, running.values()):
                    if bundle := waiting.take(seconds[pool]):
                        arguments = bundle, run, pool.backend, mailbox.opener
                        running[pool.submit(run_bundle, *arguments)] = pool, bundle
                if not running:
                    break
                # The timeout lets the window grow when workers join.
                done, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
                for future in sorted(done, key=_failed):
                    data, failure = running[future][0].result(future)
                    bundle = running.pop(future)[1]
                    failures += filter(None, [failure])
                    if len(rows := unpacked(data)):
                        finished, rest = _parted(bundle, len(rows))
                        waiting.put_back(rest)
                        yield finished, rows
        finally:
            for pool in {owner for owner, _ in running.values()}:
                pool.abandon()
        if failures:
            raise failures[0]


def _with_room(pools: list[Workers], running: Iterable[tuple[Workers, Bundle]]) -> list[Workers]:
    """Each pool once for every bundle that it could take, in turns."""
    busy = Counter(pool for pool, _ in running)
    rooms = ([pool] * (pool.in_flight * max(pool.count(), 1) - busy[pool]) for pool in pools)
    return [pool for turn in itertools.zip_longest(*rooms) for pool in turn if pool]


class _Waiting:
    """The plan in bundles of `seconds`, which are joined for a pool that wants larger ones."""

    def __init__(self, plan: list[Task], seconds: float) -> None:
        self._bundles, self._seconds = bundles(plan, seconds), seconds
        self._next: deque[Bundle] = deque()

    def take(self, seconds: float) -> Bundle:
        taken: Bundle = []
        for _ in range(round(seconds / self._seconds)):
            self._next.extend(itertools.islice(self._bundles, not self._next))
            if not self._next or (taken and _kind(self._next[0][0]) != _kind(taken[0])):
                break
            taken += self._next.popleft()
        return taken

    def put_back(self, rest: Bundle) -> None:
        """Its graphs are slower than was thought, so they go one by one."""
        self._next.extendleft(reversed([*bundles(rest, 1e-9)]))


def _kind(task: Task) -> tuple[str, str, bool]:
    return task.point.curve, task.table, task.dense


def _parted(bundle: Bundle, rows: int) -> tuple[Bundle, Bundle]:
    """Its first rows, and the others."""
    first, rest = [], []
    for task in bundle:
        first.append(replace(task, realizations=task.realizations[:rows]))
        rest.append(replace(task, realizations=task.realizations[rows:]))
        rows -= len(first[-1].realizations)
    return first, [task for task in rest if task.realizations]


def _failed(future: Future[Any]) -> bool:
    return future.cancelled() or future.exception() is not None
