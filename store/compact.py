"""Join small files into large ones, so that many appends do not slow queries down."""

import itertools
import time
from contextlib import suppress
from pathlib import Path

from store import files
from store.errors import DamageError
from store.holdings import Footer
from store.keys import new_records, new_rows
from store.layout import Store
from store.locks import StoreInUseError, alone, reading, replace
from store.sums import is_worth_summing
from store.tables import create, key_columns, widened

FILE_BYTES = 32_000_000  # no larger file is made, which bounds the memory needed
CROWD = 8  # files of like size, at which a commit joins them
PATIENCE = 60  # seconds that a command waits for readers
ABANDONED_SECONDS = 3600  # a staged file this old was left by a process that died


def compact(store: Store) -> int:
    """Join all that can be joined, and give the number of files saved."""
    saved = 0
    create(store)
    with alone(store, PATIENCE):  # first, so that a store that cannot be compacted says so at once
        for path in store.scratch.glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
                    path.unlink()
    for table in store.tables():
        for folder in store.folders(table):
            while len(batch := _smallest(store, folder)) > 1:
                saved += _join(store, table, batch, PATIENCE)
    for path in store.table_files("realizations"):  # an earlier release's large files have no sums
        holdings = files.read_footer(path, "realizations").holdings
        if is_worth_summing(holdings) and files.read_sums(path, "realizations") is None:
            _join(store, "realizations", [path], PATIENCE)
    return saved


def tidy(store: Store, table: str, folder: Path) -> None:
    """Join a crowd of files, if nobody is reading. A row is rewritten only O(log rows) times."""
    # The rows are already safe, so whatever is in the way can wait for `compact` or `verify`.
    with suppress(StoreInUseError, DamageError, OSError):
        batch = _smallest(store, folder)
        sizes = [path.stat().st_size for path in batch]
        while sizes and sizes[-1] > 2 * sum(sizes) / CROWD:
            sizes.pop()
        if len(sizes) >= CROWD:
            with alone(store, 0):
                pass  # so as not to write a file that cannot be used
            _join(store, table, batch[: len(sizes)], 0)


def _smallest(store: Store, folder: Path) -> list[Path]:
    with reading(store):
        sized = sorted((path.stat().st_size, path) for path in store.files(folder))
    totals = itertools.accumulate(size for size, _ in sized)
    return [path for (_, path), total in zip(sized, totals, strict=True) if total <= FILE_BYTES]


def _join(store: Store, table: str, batch: list[Path], patience: float) -> int:
    with store.staging() as staged:
        with reading(store):
            if not all(map(Path.exists, batch)):  # another compaction was quicker
                return 0
            rows = files.joined(files.read(path, table) for path in batch)
            keys = {files.read_footer(path, table).key: path for path in batch}
        rows = files.conformed(rows, widened(store, table, rows.schema))
        if store.is_partitioned(table):
            for key, path in keys.items():
                if store.partition(table, key) != path.parent:
                    raise DamageError(path, "foreign")
            rows, holdings = new_rows(rows, {})
        else:
            rows, holdings = new_records(rows, key_columns(store, table), []), {}
        files.write(rows, staged, Footer(next(iter(keys)), holdings))
        with alone(store, patience):
            if not all(map(Path.exists, batch)):
                return 0
            replace(store, batch, staged)
    return len(batch) - 1
