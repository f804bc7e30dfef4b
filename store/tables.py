"""Make a store or bring it up to this format, and keep each table's schema up with its columns."""

import json
import os

import pyarrow as pa

from store import files
from store.holdings import Footer
from store.layout import FORMAT_NAME, FORMAT_VERSION, SCHEMA_FOLDER, Store
from store.locks import writing
from store.schema import PARTITIONS, RECORD_KEYS, TABLES

_MARKER = json.dumps({"format": FORMAT_NAME, "version": FORMAT_VERSION}) + "\n"


def create(store: Store) -> None:
    """Make the store, or migrate one of version 1, so that it can be written to.

    Both only add schema files and then write the marker. So no row is touched, and whatever a kill
    leaves is a sound store, or no store, for the next attempt to go on from.
    """
    if _is_current(store):
        return
    store.scratch.mkdir(parents=True, exist_ok=True)
    with writing(store):
        for table in TABLES:
            write_schema(store, table, schema_of(store, table))
        if not store.exists():
            store.write_text(store.marker, _MARKER)
        elif store.version() < FORMAT_VERSION:
            # In place, since readers lock this very file. It is one write within one sector.
            with store.marker.open("r+b", buffering=0) as marker:
                marker.write(_MARKER.encode().ljust(store.marker.stat().st_size))
                os.fsync(marker.fileno())


def _is_current(store: Store) -> bool:
    return (
        store.exists()
        and store.version() == FORMAT_VERSION
        and all(store.schema_file(table).exists() for table in TABLES)
    )


def key_columns(store: Store, table: str) -> tuple[str, ...]:
    """Those that pick a row's folder, or else those that make a record's key."""
    known = (PARTITIONS | RECORD_KEYS).get(table)
    return known or files.read_footer(store.schema_file(table), table).key


def schema_of(store: Store, table: str) -> pa.Schema:
    """This release's columns, and then any others that the store has taken on."""
    known, source = files.arrow_schema(TABLES.get(table, {})), store.schema_source(table)
    return known if source is None else _union(known, files.read_schema(source, table))


def widened(store: Store, table: str, offered: pa.Schema) -> pa.Schema:
    """The table's schema, once it has taken on whichever of these columns it lacks."""
    source = store.schema_source(table)
    stored = files.read_schema(source, table) if source else pa.schema([])
    schema = _union(files.arrow_schema(TABLES.get(table, {})), stored)
    if {*offered.names, *schema.names} - {*stored.names}:
        with writing(store):
            write_schema(store, table, schema := _union(schema_of(store, table), offered))
    return schema


def adopt(store: Store, other: Store, table: str) -> None:
    """Take on a table that a later release made in another store."""
    if table not in TABLES and not store.schema_file(table).exists():
        with writing(store):
            if other.is_partitioned(table):
                (store.root / table / SCHEMA_FOLDER).mkdir(parents=True, exist_ok=True)
            write_schema(store, table, schema_of(other, table), key_columns(other, table))


def write_schema(store: Store, table: str, schema: pa.Schema, key: tuple[str, ...] = ()) -> None:
    """Its footer names the table's key, for releases that do not know the table."""
    with store.staging() as staged:
        files.write(schema.empty_table(), staged, Footer(key or key_columns(store, table), {}))
        store.publish(staged, store.schema_file(table))


def _union(schema: pa.Schema, other: pa.Schema) -> pa.Schema:
    """A later column may be NULL, since earlier files lack it."""
    names = set(schema.names)
    new = (f.with_nullable(True) if names else f for f in other if f.name not in names)
    return pa.schema([*schema, *new])
