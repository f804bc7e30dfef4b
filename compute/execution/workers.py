"""Share a plan out among workers, whoever they are, with a bounded number of tasks in flight."""

import itertools
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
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
    """Cut up the plan. A curve's points take turns, so a stopped run leaves a whole curve."""
    for _, spans in itertools.groupby(plan, key=lambda t: (t.point.curve, t.table, t.dense)):
        bundle: Bundle = []
        cuts = (task.split(math.ceil(seconds / cost.seconds_per_graph(task))) for task in spans)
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

    def run(
        self, plan: list[Task], run: str, mailbox: Mailbox
    ) -> Generator[tuple[Bundle, pa.Table], None, None]:
        """Each bundle's rows as they come. Closing this early abandons the rest."""
        count = max(self.count(), 1)
        usual = GPU_BUNDLE if self.site.gpu else max(CPU_BUNDLE, count / MOST_BUNDLES_A_SECOND)
        waiting = bundles(plan, min(usual, sum(map(cost.seconds, plan)) / (self.in_flight * count)))
        running: dict[Future[Any], Bundle] = {}
        failures: list[RunError] = []
        try:
            while True:
                # After a failure, the bundles in flight may finish but no more start.
                room = 0 if failures else self.in_flight * max(self.count(), 1) - len(running)
                for bundle in itertools.islice(waiting, max(room, 0)):
                    arguments = bundle, run, self.backend, mailbox.opener
                    running[self.submit(run_bundle, *arguments)] = bundle
                if not running:
                    break
                # The timeout lets the window grow when workers join.
                done, _ = wait(running, timeout=2, return_when=FIRST_COMPLETED)
                for future in sorted(done, key=_failed):
                    (data, failure), bundle = self.result(future), running.pop(future)
                    failures += filter(None, [failure])
                    if len(rows := unpacked(data)):
                        finished, rest = _parted(bundle, len(rows))
                        if rest:  # its graphs are slower than was thought, so they go one by one
                            waiting = itertools.chain(bundles(rest, 1e-9), waiting)
                        yield finished, rows
        finally:
            if running:
                self.abandon()
        if failures:
            raise failures[0]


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
