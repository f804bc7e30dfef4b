"""Who may touch a store's files, and how some are replaced by another without a reader seeing both.

Everyone who reads or adds files shares a lock on the store's marker. Replacing files takes it
alone. The system frees a lock whose holder dies.
"""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from store.errors import RunError
from store.layout import TABLE_PATTERNS, Store, flush


class StoreInUseError(RunError):
    """Files cannot be replaced just now."""


def writing(store: Store) -> AbstractContextManager[Any]:
    """Held by whoever adds a file."""
    from filelock import FileLock  # only writers need it, and it is slow to import

    return FileLock(store.writer_lock)


@contextmanager
def reading(store: Store) -> Iterator[None]:
    """While this is held no file goes away, and each row is in one file."""
    with store.marker.open("rb") as marker:
        # A file system with no locks never lets `alone` through either.
        with suppress(OSError):
            fcntl.flock(marker, fcntl.LOCK_SH)
        if store.journal.exists():
            try:
                with writing(store):
                    _follow_journal(store)
            except OSError as error:
                raise RunError(
                    f"A compaction of {store.root} was cut off and cannot be finished: {error}. "
                    "Open the store once with the right to write to it."
                ) from None
        yield


@contextmanager
def alone(store: Store, patience: float) -> Iterator[None]:
    """Wait up to `patience` seconds for a moment when nobody else is using the store."""
    deadline = time.monotonic() + patience
    with store.marker.open("r+b") as marker:
        while True:
            try:
                fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise StoreInUseError(
                        f"{store.root} is being read. Close its open connections and shells, "
                        "and try again. No row has changed."
                    ) from None
                time.sleep(0.005)
        _follow_journal(store)
        yield


def replace(store: Store, old: list[Path], staged: Path) -> None:
    """Swap files of one folder for a staged one, while `alone`. A journal survives a kill."""
    new = store.new_file(old[0].parent)
    waiting = store.scratch / new.stem  # under a name that `staging` will not clear away
    store.publish(staged, waiting)
    names = [path.relative_to(store.root).as_posix() for path in old]
    store.write_text(store.journal, json.dumps({"new": new.stem, "old": names}))
    _follow_journal(store)


def _follow_journal(store: Store) -> None:
    if not store.journal.exists():
        return
    plan = json.loads(store.journal.read_bytes())
    # The journal is only data: it can name nothing but the store's own files.
    own = (path for table in TABLE_PATTERNS for path in store.table_files(table))
    doomed = set(plan["old"])
    old = [path for path in own if path.relative_to(store.root).as_posix() in doomed]
    if old:
        waiting = store.scratch / Path(plan["new"]).name
        new = old[0].with_name(f"{waiting.name}.parquet")
        if waiting.exists():
            store.publish(waiting, new)
        if new.exists():  # or else the store was copied without its hidden folders
            for path in old:
                path.unlink()
            flush(new.parent)
    store.journal.unlink()
