"""Put a curve's theory in the store, since the views cannot compute it in SQL."""

import math
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from compute.cavity.theory import Theory
from compute.solvers.solution import bin_edges
from ingest.models import Model
from ingest.models.limits import NoTheoryError
from ingest.spelling import digest
from store import Store
from store.commit import commit_records, stored_values
from store.files import as_table
from store.schema import THEORY

REVISION = 1  # raise it when the theory's values change, and the views take the new ones
BETWEEN = 32  # points or more, besides the curve's own, so that a chart's line is smooth
HEAD_START = 4  # seconds for which a run has the interpreter to itself, unless it ends sooner
SURE = 4  # curves whose theory any run waits for
PATIENCE = 0.05  # of a run's time, that it waits for the others'


@dataclass(frozen=True)
class Request:
    point: Model  # any of the curve
    deltas: tuple[float, ...]
    with_energy: bool

    @property
    def id(self) -> str:
        return digest(repr((REVISION, self.point.curve, self.deltas, self.with_energy)).encode())

    def record(self, theory: Theory) -> dict[str, Any]:
        deltas = np.array(self.deltas)
        if span := np.ptp(deltas):
            step = 2.0 ** math.floor(math.log2(span / BETWEEN))
            grid = step * np.arange(math.ceil(deltas.min() / step), deltas.max() / step)
            deltas = np.union1d(deltas, grid + 0.0)
        values = theory.eigenvalues(deltas) | theory.overlaps(deltas)
        if self.with_energy:
            values |= theory.energies(deltas) | theory.bin_masses(bin_edges(self.point.k))
        lists = {
            name: [x if math.isfinite(x) else None for x in each.tolist()]
            for name, each in (values | {"delta": deltas}).items()
            if name in THEORY
        }
        return {"curve": self.point.curve, "id": self.id, "revision": REVISION} | lists


class Theorist:
    """Works out the theory on a thread, beside a run and its closing query."""

    def __init__(self, store: Store, requests: Iterable[Request]) -> None:
        self._store, self._requests = store, [*dict.fromkeys(requests)]
        self._deadline, self._go, self._stop = math.inf, threading.Event(), threading.Event()
        self._stack, self._work = ExitStack(), Future[None]()
        self.added: list[dict[str, Any]] = []  # a record for each curve
        self.left = 0

    def __enter__(self) -> Self:
        self._started = time.monotonic()
        self._stack.enter_context(threadpool_limits(1))  # its matrices are small
        self._thread = self._stack.enter_context(ThreadPoolExecutor(1))
        return self

    def start(self) -> None:
        """Once the store exists."""
        self._work = self._thread.submit(self._add)

    def hurry(self) -> None:
        """The run no longer needs the interpreter, since DuckDB works without it."""
        self._go.set()

    def finish(self, patient: bool = False) -> None:
        if not patient:
            self._deadline = (now := time.monotonic()) + PATIENCE * (now - self._started)
        self._go.set()
        self._work.result()

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._stop.set()
        self._go.set()
        self._stack.close()

    def _add(self) -> None:
        self._go.wait(HEAD_START)
        if self._stop.is_set():
            return
        wanted = [(each, theory) for each in self._requests if (theory := _theory(each.point))]
        held = stored_values(self._store, "theory", "id") if wanted else set()
        wanted = [(each, theory) for each, theory in wanted if each.id not in held]
        records, committed = [], time.monotonic()
        for at, (request, theory) in enumerate(wanted, 1):
            records.append(request.record(theory))
            self.added.append(records[-1])
            self.left, now = len(wanted) - at, time.monotonic()
            is_last = not self.left or self._stop.is_set() or (at >= SURE and now > self._deadline)
            if is_last or now > committed + 5:
                commit_records(self._store, "theory", as_table(records, THEORY))
                records, committed = [], now
            if is_last:
                break


def _theory(point: Model) -> Theory | None:
    try:
        return Theory.of(point.local_limit(), point.n)
    except NoTheoryError:
        return None
