"""Run tasks on local worker processes."""

import itertools
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import resource_tracker

import loky
import pyarrow as pa

from compute import cost
from compute.tasks import Task, run_task
from store.errors import RunError

TASK_SECONDS = 0.2  # long enough to hide the cost of sending it, short enough to share out evenly
# One process a core, so each keeps to one thread.
ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
        *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
    ),
    "1",
)


def split(plan: list[Task]) -> Iterator[Task]:
    """Cut spans into short tasks. Points take turns, so a stopped run leaves a whole curve."""
    for _, spans in itertools.groupby(plan, key=lambda task: task.point.curve):
        for turn in itertools.zip_longest(*map(_pieces, spans)):
            yield from filter(None, turn)


def _pieces(task: Task) -> Iterator[Task]:
    size = math.ceil(TASK_SECONDS / cost.seconds_per_graph(task))
    for start in range(0, len(task.realizations), size):
        yield replace(task, realizations=task.realizations[start : start + size])


def results(
    tasks: Iterable[Task], run: str, workers: int
) -> Generator[tuple[Task, pa.Table], None, None]:
    """Each task's rows as they come. Closing this early kills the workers."""
    pool = loky.get_reusable_executor(
        workers, timeout=60, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
    )
    waiting = iter(tasks)
    running: dict[Future[pa.Table], Task] = {}
    try:
        while True:
            # Enough in flight to keep every worker busy while this process writes.
            for task in itertools.islice(waiting, 3 * workers - len(running)):
                with _ctrl_c_held():
                    running[pool.submit(run_task, task, run)] = task
            if not running:
                return
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: future.exception() is not None):
                rows = future.result()
                yield running.pop(future), rows
    except loky.BrokenProcessPool as error:
        raise RunError(
            "A worker died, perhaps for lack of memory. Finished rows are kept. "
            "Rerun to resume, with fewer --workers if it happens again."
        ) from error
    finally:
        if running:
            pool.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker started in here inherits the mask, so Ctrl-C cannot hit it in mid-import."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
