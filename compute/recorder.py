"""Carry a run's rows, and its own record, into the store."""

import json
import platform
import time
import uuid
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from types import TracebackType
from typing import Any, Self

import pyarrow as pa

from store.commit import commit_rows, commit_run
from store.ledger import Ledger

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
MAX_BUFFERED_ROWS = 200_000
ENDINGS: dict[type | None, str] = {None: "finished", KeyboardInterrupt: "interrupted"}


class Recorder:
    """Commits every few seconds, less often as a run goes on, and however the run ends."""

    def __init__(self, ledger: Ledger, added: Counter[Any], **facts: Any) -> None:
        self.run = uuid.uuid4().hex[:16]
        self._ledger, self._added = ledger, added
        self._buffer: list[pa.Table] = []
        self._started = self._committed = time.monotonic()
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
        commit_run(self._ledger.store, self._record | {"status": "started"})
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self.commit()
        status = ENDINGS.get(kind, "failed")
        ending = {"status": status, "seconds": self.seconds, "graphs": self._added.total()}
        commit_run(self._ledger.store, self._record | ending)

    def add(self, rows: pa.Table) -> None:
        self._buffer.append(rows)
        # A kill loses at most this much work; a longer wait makes fewer, larger files.
        patience = min(max(self.seconds / 5, 3), 60)
        full = sum(map(len, self._buffer)) >= MAX_BUFFERED_ROWS
        if full or time.monotonic() - self._committed > patience:
            self.commit()

    def commit(self) -> None:
        if self._buffer:
            # If this is interrupted it runs again, which is safe: the store drops what it has.
            new = commit_rows(self._ledger, pa.concat_tables(self._buffer))
            keys = new.select(["curve", "delta", "measure"]).to_pydict().values()
            self._added.update(zip(*keys, strict=True))
            self._buffer.clear()
        self._committed = time.monotonic()


def _versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
