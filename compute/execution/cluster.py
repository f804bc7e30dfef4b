"""The workers of a Dask cluster. They return rows over the network, so they need no shared disk."""

import logging
import math
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import distributed
from threadpoolctl import threadpool_limits

from compute.execution.discovery import Site, survey
from compute.execution.mailbox import Mailbox, Send
from compute.execution.workers import Workers
from compute.machine import WORKER_BYTES
from store.errors import InputError, RunError

CONNECT_SECONDS = 10
CENSUS_SECONDS = 2


class Cluster(Workers):
    def __init__(self, scheduler: Any, backend: str) -> None:
        self._owned = not isinstance(scheduler, distributed.Client)
        self._client = _connect(scheduler) if self._owned else scheduler
        # An executor lets go of each result once it is fetched, so Dask never recomputes one.
        self._executor = self._client.get_executor(pure=False)
        self._threads, self._counted = 0, -math.inf
        self.backend = backend  # each worker settles `auto` for itself
        self.site = Site(backend, "a Dask cluster", host_bytes=math.inf)

    def mailbox(self) -> Mailbox:
        return _Topic(self._client)

    def survey(self) -> None:
        """Learn what a worker has, waiting for one to join if need be."""
        site = self.result(self.submit(survey, self.backend))
        # Dask kills a worker that passes its limit, which its threads share.
        rooms = [
            WORKER_BYTES + (worker["memory_limit"] - WORKER_BYTES) / worker["nthreads"]
            for worker in self._client.scheduler_info(n_workers=-1)["workers"].values()
            if worker["memory_limit"]
        ]
        self.site = replace(site, host_bytes=min([site.host_bytes, *rooms]))
        self._counted = -math.inf

    def count(self) -> int:
        if time.monotonic() - self._counted > CENSUS_SECONDS and self._client.status == "running":
            with suppress(OSError):  # a lost scheduler shows in the futures
                self._threads = sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        return self._threads

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self._client.status != "running":
            raise _lost()
        # Bound, since Dask would search arguments for its own objects and rebuild dataclasses.
        return self._executor.submit(partial(_on_one_thread, function, *arguments))

    def abandon(self) -> None:
        if self._client.status == "running":
            self._executor.shutdown(wait=False)

    def result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except CancelledError:
            raise _lost() from None
        except distributed.KilledWorker as error:
            raise RunError(
                "Several workers died on one task, perhaps for lack of memory. Finished rows are "
                "kept. Give the workers more memory or fewer threads, and rerun to resume."
            ) from error
        except (ImportError, RuntimeError) as error:
            if isinstance(error, ImportError) or "deserializ" in str(error):
                raise InputError(
                    "The cluster cannot load the toolkit. "
                    "Install the same release for its scheduler and for every worker."
                ) from error
            raise

    def close(self) -> None:
        if self._owned:
            self._client.close()


class _Topic(Mailbox):
    """The scheduler passes on what a worker logs, so no disk need be shared."""

    def __init__(self, client: distributed.Client) -> None:
        self._client, self._name = client, f"detectability-{uuid.uuid4().hex}"
        self._letters: deque[tuple[str, bytes]] = deque()
        client.subscribe_topic(self._name, lambda event: self._letters.append(event[1]))

    @property
    def opener(self) -> Callable[[], Send]:
        return partial(_sender, self._name)

    def collect(self) -> Iterator[tuple[str, bytes]]:
        while self._letters:
            yield self._letters.popleft()

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.unsubscribe_topic(self._name)


def _sender(topic: str) -> Send:
    worker = distributed.get_worker()
    return lambda table, rows: worker.log_event(topic, (table, rows))


def _connect(address: Any) -> Any:
    # A lost scheduler gets our one message, in place of a traceback from whichever part of Dask
    # notices first. These are the loggers that Dask gives a level of their own.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://host:8786."
        ) from error


def _lost() -> RunError:
    return RunError("The Dask scheduler was lost. Finished rows are kept; rerun to resume.")


def _on_one_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    _limit_threads()
    return function(*arguments)


@cache
def _limit_threads() -> None:
    """For good, since a worker's threads would undo each other's temporary limits."""
    threadpool_limits(1)
