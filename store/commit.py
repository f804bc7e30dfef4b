"""Write to a store. A commit is all or nothing, and committing a row again changes nothing."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from store import files
from store.compact import tidy
from store.files import REAL, REALS
from store.holdings import Footer, Key, difference
from store.keys import groups, new_records, new_rows, take
from store.layout import Store, flush
from store.ledger import Ledger
from store.locks import reading, writing
from store.schema import MOST_CONTROLS
from store.tables import key_columns, widened

THREADS = 4  # partitions written at once


def commit_rows(ledger: Ledger, rows: pa.Table) -> pa.Table:
    """Add those of the rows of graphs that the store lacks, and return them."""
    store, table = ledger.store, ledger.table
    _require_usable(rows)
    rows = files.conformed(rows, widened(store, table, rows.schema))
    folders = groups(rows, key_columns(store, table))
    parts = {tuple(map(str, key)): at for key, at in folders.items()}
    with reading(store), ThreadPoolExecutor(THREADS) as threads:
        added = list(threads.map(lambda key: _commit(ledger, key, take(rows, parts[key])), parts))
    for key in parts:
        tidy(store, table, store.partition(table, key))
    return pa.concat_tables([rows[:0], *added])


def _commit(ledger: Ledger, key: Key, rows: pa.Table) -> pa.Table:
    """The file is written with no lock held, and again if another writer adds its rows first."""
    store, held = ledger.store, ledger.holdings(*key)
    while True:
        fresh, holdings = new_rows(rows, held)
        if not holdings:
            return fresh
        with store.staging() as staged:
            files.write(fresh, staged, Footer(key, holdings))
            flush(staged)  # the slow part, and so done before the lock is taken
            with writing(store):
                held = ledger.holdings(*key)
                if difference(holdings, held) == holdings:
                    store.publish(staged, store.new_file(store.partition(ledger.table, key)))
                    return fresh


def commit_records(store: Store, table: str, records: pa.Table) -> None:
    """Add those that the store lacks, to a table that is not partitioned."""
    folder, key = store.root / table, list(key_columns(store, table))
    records = files.conformed(records, widened(store, table, records.schema))
    with reading(store), writing(store):
        held = (files.read(path, table, key) for path in store.files(folder))
        if len(fresh := new_records(records, key, held)):
            with store.staging() as staged:
                files.write(fresh, staged, Footer((), {}))
                store.publish(staged, store.new_file(folder))
    tidy(store, table, folder)


def find_record(store: Store, table: str, column: str, value: str) -> pa.Table | None:
    """A record with this value in the column, as a table of one row."""
    with reading(store):
        for path in store.files(store.root / table):
            if value in (values := files.read(path, table, [column])[column].to_pylist()):
                return files.read(path, table).slice(values.index(value), 1)
    return None


def stored_values(store: Store, table: str, column: str) -> set[object]:
    """Of one column of a table that is not partitioned."""
    with reading(store):
        tables = (files.read(path, table, [column]) for path in store.files(store.root / table))
        return {value for each in tables for value in each[column].to_pylist()}


def _require_usable(rows: pa.Table) -> None:
    if "controls" in rows.column_names:
        lengths = pc.list_value_length(rows["controls"])
        if (pc.max(lengths).as_py() or 0) > MOST_CONTROLS:
            raise ValueError(f"The views sum {MOST_CONTROLS} controls. Raise MOST_CONTROLS.")
    for field in rows.schema:
        if field.type in (REAL, REALS):
            column = rows[field.name]
            values = pc.list_flatten(column) if field.type == REALS else column
            if not pc.all(pc.is_finite(values), min_count=0).as_py():
                raise ValueError(f"Refusing to store a value of {field.name} that is not finite.")
