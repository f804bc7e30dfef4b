"""Write to a store. A commit is all or nothing, and committing a row again changes nothing."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from store.layout import FORMAT_NAME, FORMAT_VERSION, Store
from store.ledger import Holdings, Ledger, Stream, footer
from store.schema import REAL, REALIZATIONS, REALS, RUNS, TABLES

ROW_GROUP = 65_536


def create(store: Store) -> None:
    """Make the store if it is not there. The marker comes last, so a cut-off attempt is redone."""
    if store.exists():
        return
    store.scratch.mkdir(parents=True, exist_ok=True)
    with store.lock():
        if not store.exists():
            for name, schema in TABLES.items():
                _write(store, schema.empty_table(), store.empty_file(name))
            marker = {"format": FORMAT_NAME, "version": FORMAT_VERSION}
            store.write_text(store.marker, json.dumps(marker) + "\n")


def commit_run(store: Store, record: Mapping[str, Any]) -> None:
    """Record the start or the end of a run."""
    table = pa.Table.from_pylist([record], RUNS)
    _write(store, table, store.run_file(record["run"], record["status"]))


def commit_rows(ledger: Ledger, rows: pa.Table) -> pa.Table:
    """Add those of the rows that the store lacks, and return them."""
    rows = rows.cast(REALIZATIONS)
    _require_finite(rows)
    added = [REALIZATIONS.empty_table()]
    for curve in pc.unique(rows["curve"]).to_pylist():
        ledger.holdings(curve)  # read the old footers before taking the lock, to keep it short
        with ledger.store.lock():
            fresh, holdings = _new_rows(
                rows.filter(pc.field("curve") == curve), ledger.holdings(curve)
            )
            if fresh.num_rows:
                _write(ledger.store, fresh, ledger.store.new_rows_file(curve), holdings)
        added.append(fresh)
    return pa.concat_tables(added)


def _require_finite(rows: pa.Table) -> None:
    for field in rows.schema:
        if field.type in (REAL, REALS):
            column = rows[field.name]
            values = pc.list_flatten(column) if field.type == REALS else column
            if not pc.all(pc.is_finite(values), min_count=0).as_py():
                raise ValueError(f"Refusing to store a value of {field.name} that is not finite.")


def _new_rows(rows: pa.Table, held: Holdings) -> tuple[pa.Table, Holdings]:
    """One curve's rows in key order, less repeats and rows already held; and their ranges."""
    keys = rows.select([*Stream._fields, "realization"])
    streams = (
        keys.append_column("position", pa.array(np.arange(len(rows))))
        .group_by(Stream._fields)
        .aggregate([("realization", "list"), ("position", "list")])
        .sort_by([(name, "ascending") for name in Stream._fields])
    )
    kept, holdings = [], {}
    for at, key in enumerate(streams.select(Stream._fields).to_pylist()):
        stream = Stream(**key)
        numbers, first = np.unique(streams["realization_list"][at].values, return_index=True)
        bounds = [end for span in held.get(stream, []) for end in (span.start, span.stop)]
        new = np.searchsorted(bounds, numbers, side="right") % 2 == 0
        kept.append(streams["position_list"][at].values.to_numpy()[first[new]])
        if new.any():
            runs = np.split(numbers[new], np.flatnonzero(np.diff(numbers[new]) > 1) + 1)
            holdings[stream] = [range(int(run[0]), int(run[-1]) + 1) for run in runs]
    return rows.take(np.concatenate(kept)), holdings


def _write(
    store: Store, table: pa.Table, destination: Path, holdings: Holdings | None = None
) -> None:
    # A dictionary only slows down the columns whose values are all different.
    repetitive = [field.name for field in table.schema if field.type == pa.string()]
    with store.staging() as staged:
        with (
            staged.open("wb") as file,
            pq.ParquetWriter(
                file,
                table.schema,
                compression="zstd",
                use_dictionary=[*repetitive, "histogram.list.element"],
                write_page_checksum=True,
                store_schema=False,
            ) as writer,
        ):
            writer.write_table(table, row_group_size=ROW_GROUP)
            writer.add_key_value_metadata(footer(holdings or {}))
        store.publish(staged, destination)
