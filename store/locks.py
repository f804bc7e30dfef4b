"""Who may touch a store's files, and how some are replaced by another without a reader seeing both.

Everyone who reads or adds files shares a lock on the store's marker. Replacing files takes it
alone. The system frees a lock whose holder dies. Where it offers no locks, writers take turns by
creating a file, and nothing is ever replaced.
"""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

lazy import filelock

from store.errors import RunError
from store.layout import UNSUPPORTED, Store, flush

TURN_SECONDS = 30  # that a writer waits for another's lock file, which is held for milliseconds


class StoreInUseError(RunError):
    """Files cannot be replaced just now."""


def _lock(file: IO[bytes], kind: int) -> bool:
    """False if the file system has no locks."""
    try:
        fcntl.flock(file, kind)
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
        return False
    return True


@contextmanager
def writing(store: Store) -> Iterator[None]:
    """Held by whoever adds a file."""
    with store.writer_lock.open("ab") as file:
        if _lock(file, fcntl.LOCK_EX):
            yield
            return

    try:
        with filelock.SoftFileLock(store.writer_lock.with_suffix(".held"), TURN_SECONDS):
            yield
    except filelock.Timeout as error:
        raise RunError(
            f"The file system of {store.root} has no locks, and a writer that was killed may have "
            f"left {error.lock_file}. If no run is writing there, delete that file and rerun."
        ) from None


@contextmanager
def reading(store: Store) -> Iterator[None]:
    """While this is held no file goes away, and each row is in one file."""
    with store.marker.open("rb") as marker:
        _lock(marker, fcntl.LOCK_SH)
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
                if _lock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    break
                raise StoreInUseError(
                    f"The file system of {store.root} has no locks (flock), so its files cannot be "
                    "replaced safely. Do this on a copy on a local disk. No row has changed."
                )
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
    named = (Path(name) for name in plan["old"] if ".." not in Path(name).parts)
    own = (
        store.root / path
        for path in named
        for pattern in map(store.pattern, store.tables())
        if Path("/", path).match(f"/{pattern}") and not path.is_absolute()
    )
    old = [path for path in own if path.exists()]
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
