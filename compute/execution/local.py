"""Worker processes on this machine."""

import gc
import os
import signal
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import resource_tracker
from typing import Any

import loky
from threadpoolctl import threadpool_limits

from compute import machine
from compute.execution.discovery import Site, survey
from compute.execution.pipeline import full_batch_bytes
from compute.execution.tasks import Task
from compute.execution.workers import Workers
from compute.machine import ONE_THREAD
from compute.solvers.device.driver import visible_gpus
from store.errors import RunError

# Or glibc hands each graph's arrays back to the system, and the next pays to fault them in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
# Or loky restarts a worker that grows by 300 MB, as one does when it loads a GPU's libraries.
LET_GROW = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
OWN_MODULES = {"PYTHONSAFEPATH": "1"}  # or a worker would start by importing from the user's folder
WORKERS_A_GPU = 4  # since one cannot sample graphs and make rows as fast as a GPU solves them
_DEATH = (
    "A worker died, perhaps for lack of memory. Finished rows are kept. "
    "Rerun to resume, with fewer --workers if it happens again."
)


class _Processes(Workers):
    @abstractmethod
    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            with _ctrl_c_held():
                return self._submit(function, *arguments)
        except loky.BrokenProcessPool as error:
            raise RunError(_DEATH) from error

    def result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise RunError(_DEATH) from error


class Cores(_Processes):
    """One single-threaded process a core. They stay a while, so the next run starts warm."""

    backend = "cpu"

    def __init__(self, count: int) -> None:
        self.site, self._count = survey("cpu"), count
        self._executor: Any = None

    def count(self) -> int:
        return self._count

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self._executor is None:
            self._executor = loky.get_reusable_executor(self._count, timeout=60, **_settings({}))
        return self._executor.submit(function, *arguments)

    def abandon(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def close(self) -> None:
        pass


class ThisProcess(Workers):
    """For a job that would be done before a worker had started."""

    backend, in_flight = "cpu", 1

    def __init__(self, site: Site) -> None:
        self.site = site

    def count(self) -> int:
        return 1

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        with threadpool_limits(1):  # as in a worker, so that the rows are the same to the last bit
            future.set_result(function(*arguments))
        return future

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    def abandon(self) -> None:
        pass

    def close(self) -> None:
        pass


class Devices(_Processes):
    """Processes that each see one GPU. They end with the run, to free the GPUs.

    Every GPU is tried, and one that fails its first test is left out.
    """

    def __init__(self, backend: str, count: int | None) -> None:
        self._lanes: dict[Any, list[Future[Any]]] = {}  # each executor's unfinished futures
        try:
            self.site, self._gpus = self._tried(backend, visible_gpus()[:count] or [""])
        except BaseException:
            self.abandon()
            raise
        self.backend = self.site.backend

    def fill(self, plan: list[Task], count: int | None) -> None:
        """Have `count` workers, or as many as keep the GPUs busy and fit in their memory."""
        gpus = self._gpus
        if count is None and self.site.gpu:
            room = int(self.site.device_bytes // max(map(full_batch_bytes, plan)))
            count = min(len(gpus) * min(room, WORKERS_A_GPU), machine.usable_cores())
        for at in range(len(gpus), count or 0):
            self._add_lane(gpus[at % len(gpus)])

    def _tried(self, backend: str, gpus: list[str]) -> tuple[Site, list[str]]:
        """The working GPUs, and the site with least memory among them. Failing those, the first."""
        lanes = {gpu: self._add_lane(gpu) for gpu in gpus}
        with _ctrl_c_held():
            surveys = {gpu: lane.submit(survey, backend) for gpu, lane in lanes.items()}
        sites = {gpu: each.result() for gpu, each in surveys.items() if not each.exception()}
        if not sites:
            self.result(surveys[gpus[0]])
        first = min(sites.values(), key=lambda site: (not site.gpu, site.device_bytes))
        kept = [gpu for gpu, site in sites.items() if site.gpu and site.backend == first.backend]
        kept = kept or [next(iter(sites))]
        for gpu in lanes.keys() - kept:
            lanes[gpu].shutdown(kill_workers=True)
            del self._lanes[lanes[gpu]]
        if first.gpu and (broken := [gpu for gpu in gpus if gpu not in kept]):
            first = replace(
                first, advice=f"GPU {', '.join(broken)} failed its test, and is not used."
            )
        return first, kept

    def _add_lane(self, gpu: str) -> Any:
        settings = _settings({"CUDA_VISIBLE_DEVICES": gpu} if gpu else {})
        self._lanes[executor := loky.ProcessPoolExecutor(1, **settings)] = []
        return executor

    def count(self) -> int:
        return len(self._lanes)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        for futures in self._lanes.values():
            futures[:] = [future for future in futures if not future.done()]
        executor = min(self._lanes, key=lambda each: len(self._lanes[each]))
        self._lanes[executor].append(executor.submit(function, *arguments))
        return self._lanes[executor][-1]

    def abandon(self) -> None:
        for executor in self._lanes:
            executor.shutdown(kill_workers=True)

    def close(self) -> None:
        self.abandon()


def _settings(environment: dict[str, str]) -> dict[str, Any]:
    return {
        "initializer": _start_worker,
        "initargs": (os.getpid(),),
        "env": ONE_THREAD | KEEP_MEMORY | LET_GROW | OWN_MODULES | environment,
    }


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker started in here inherits the mask, so Ctrl-C cannot hit it in mid-import."""
    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # compiling makes millions of objects, and the default slows it

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
