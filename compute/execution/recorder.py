"""Carry a run's rows, and its own record, into the store."""

import json
import platform
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from types import TracebackType
from typing import Any, Self

import pyarrow as pa

from compute.execution.mailbox import Mailbox, unpacked
from store.commit import commit_records, commit_rows
from store.compact import FILE_BYTES
from store.files import as_table, joined
from store.ledger import Ledger
from store.schema import RUNS

PACKAGES = (
    "spectral-detectability",
    "numpy",
    "scipy",
    "numba",
    "pyarrow",
    "jax",
    "torch",
    "distributed",
)
PATIENCE = 3.0, 50.0  # the least and most seconds between commits
ENDINGS: dict[type | None, str] = {None: "finished", KeyboardInterrupt: "interrupted"}


class Recorder:
    """Commits every few seconds, less often as a run goes on, and however the run ends.

    A thread keeps that time, so that finished rows do not wait for a slow graph.
    """

    def __init__(self, ledgers: dict[str, Ledger], added: Counter[Any], **facts: Any) -> None:
        self.run = uuid.uuid4().hex[:16]
        self._ledgers, self._added, self.extras = ledgers, added, Counter[str]()
        self._buffers: dict[str, list[pa.Table]] = {table: [] for table in ledgers}
        self._buffered = 0  # bytes
        self._mailbox: Mailbox | None = None
        self._started = time.monotonic()
        self._turn, self._ended = threading.RLock(), threading.Event()
        self._clock = ThreadPoolExecutor(1)
        self._record = {
            "run": self.run,
            "started": datetime.now(UTC).replace(tzinfo=None),
            "versions": json.dumps(_versions()),
            **facts,
        }

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def __enter__(self) -> Self:
        self._note({"status": "started"})
        self._ticking = self._clock.submit(self._keep_time)
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._ended.set()
        self._clock.shutdown()
        self.commit()
        status = ENDINGS.get(kind, "failed")
        ending = {"status": status, "seconds": self.seconds, "graphs": self._added.total()}
        self._note(ending)

    def _keep_time(self) -> None:
        # A kill loses at most this much work; a longer wait makes fewer, larger files.
        while not self._ended.wait(min(max(self.seconds / 5, PATIENCE[0]), PATIENCE[1])):
            self._collect()
            self.commit()

    @contextmanager
    def watching(self, mailbox: Mailbox) -> Iterator[None]:
        """Meanwhile, also store the rows that overtake a slow graph."""
        self._mailbox = mailbox
        try:
            yield
        finally:
            with self._turn:
                self._collect()
                self._mailbox = None

    def _collect(self) -> None:
        with self._turn:
            for table, data in self._mailbox.collect() if self._mailbox else ():
                self._buffers[table].append(unpacked(data))

    def _note(self, news: dict[str, Any]) -> None:
        record = as_table([self._record | news], RUNS)
        commit_records(self._ledgers["realizations"].store, "runs", record)

    def add(self, table: str, rows: pa.Table) -> None:
        with self._turn:
            self._buffers[table].append(rows)
            self._buffered += rows.nbytes
            if self._buffered >= FILE_BYTES:
                self.commit()
        if self._ticking.done():
            self._ticking.result()  # raises what stopped it, such as a full disk

    def commit(self) -> None:
        with self._turn:
            for table, buffer in self._buffers.items():
                if buffer:
                    # If interrupted this runs again, which is safe: the store drops what it has.
                    self._count(table, commit_rows(self._ledgers[table], joined(buffer)))
                    buffer.clear()
            self._buffered = 0

    def _count(self, table: str, new: pa.Table) -> None:
        if table != "realizations":
            self.extras[table] += len(new)
        else:
            keys = new.select(["curve", "delta", "measure"]).to_pydict().values()
            self._added.update(zip(*keys, strict=True))


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
