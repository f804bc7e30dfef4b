"""Add one store's rows to another. Rows that are there already are passed over."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from store.commit import commit_rows, create
from store.layout import Store
from store.ledger import Ledger, damaged, read_footer

ROWS_A_COMMIT = 200_000


def merge(store: Store, others: list[Store]) -> int:
    """The number of rows added. An interrupted merge is finished by running it again."""
    files = sorted(
        (path for other in others for path in other.table_files("realizations")),
        key=lambda path: path.parent.name,  # a curve at a time makes few, large files
    )
    for path in files:
        read_footer(path)  # so that a damaged store is refused before anything is written
    create(store)
    for other in others:
        for path in (*other.table_files("runs"), other.views):
            _copy_if_absent(store, path, store.root / path.relative_to(other.root))
    ledger = Ledger(store)
    return sum(len(commit_rows(ledger, rows)) for rows in _read(files))


def _copy_if_absent(store: Store, source: Path, destination: Path) -> None:
    if source.exists() and not destination.exists():
        with store.staging() as staged:
            shutil.copyfile(source, staged)
            store.publish(staged, destination)


def _read(files: list[Path]) -> Iterator[pa.Table]:
    batches: list[pa.RecordBatch] = []
    for path in files:
        with path.open("rb") as file:
            try:
                for batch in pq.ParquetFile(file, page_checksum_verification=True).iter_batches():
                    batches.append(batch)
                    if sum(map(len, batches)) >= ROWS_A_COMMIT:
                        yield pa.Table.from_batches(batches)
                        batches = []
            except (pa.ArrowException, OSError) as error:
                raise damaged(path) from error
    if batches:
        yield pa.Table.from_batches(batches)
