"""Add one store's rows to another. Rows that are there already are passed over."""

from collections import Counter
from pathlib import Path

from store import files
from store.commit import commit_records, commit_rows
from store.compact import FILE_BYTES
from store.holdings import difference
from store.layout import Store
from store.ledger import Ledger
from store.locks import reading
from store.tables import adopt, create
from store.verify import require_sound


def merge(store: Store, others: list[Store]) -> int:
    """The number of graphs' rows added. An interrupted merge is finished by running it again."""
    for other in others:
        require_sound(other)  # so that a damaged store is refused before anything is written
    create(store)
    added: Counter[str] = Counter()
    for other in others:
        with reading(other):
            # Records first, so that no row arrives without its network or parameters.
            for table in sorted(other.tables(), key=other.is_partitioned):
                adopt(store, other, table)
                for paths in map(other.files, other.folders(table)):
                    if other.is_partitioned(table):
                        added[table] += _merge_folder(Ledger(store, table), paths)
                    else:
                        for path in paths:
                            commit_records(store, table, files.read(path, table))
    return added["realizations"]


def _merge_folder(ledger: Ledger, paths: list[Path]) -> int:
    added, waiting = 0, []
    for path in paths:
        key, offered = files.read_footer(path, ledger.table)
        if difference(offered, ledger.holdings(*key)):
            waiting.append(files.read(path, ledger.table))
        if waiting and (path == paths[-1] or sum(rows.nbytes for rows in waiting) > FILE_BYTES):
            added += len(commit_rows(ledger, files.joined(waiting)))
            waiting.clear()
    return added
