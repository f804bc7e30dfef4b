"""The macros `stored_TABLE()`, through which the views read a store's files."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import duckdb
from duckdb import ConstantExpression as Constant

from store import Store
from store.holdings import FOOTER_KEY, Footer, require_no_repeats
from store.ledger import Ledger
from store.schema import PARTITIONS, REQUIRED, SUMS, SUMS_KEY, TABLES

Curves = Iterable[str] | None  # the only curves whose graphs are read

# Wildcards in the store's own path are escaped.
IN_STORE = r"""create or replace macro in_store(names) as list_transform(
    names,
    lambda name:
        regexp_replace(ifnull(getvariable('store'), '.'), '[*?[]', '[\0]', 'g') || '/' || name
);"""
# With the schema given, a file that lacks a column reads as NULL, and none need be opened early.
_STORED = """create or replace macro stored_{table}() as table
from read_parquet(in_store({names}), hive_partitioning = false, schema = map {{
{columns}
}});"""
_SUMS = """create or replace macro stored_sums() as table
select unnest(from_json(decode(value), {shape}), recursive := true)
from parquet_kv_metadata(in_store({names})) where key = '{key}';"""
_ABSENT = "create or replace macro stored_{table}() as table select {columns} where false;"


def location(store: Store) -> str:
    # The path is a literal, because binding a parameter makes DuckDB import NumPy and pandas.
    return f"set variable store = {Constant(store.root.as_posix())};\n{IN_STORE}\n"


def source(connection: duckdb.DuckDBPyConnection, store: Store, table: str, names: str) -> str:
    """The statement that creates a table's macro, over the files that `names` lists."""
    columns = {name: kind.removesuffix(REQUIRED) for name, kind in TABLES.get(table, {}).items()}
    if not (store.root / table).exists():
        nulls = ", ".join(f"null::{kind} as {name}" for name, kind in columns.items())
        return _ABSENT.format(table=table, columns=nulls)
    if path := store.schema_source(table):
        name = Constant(path.relative_to(store.root).as_posix())
        stored = connection.sql(f"from read_parquet(in_store([{name}]), hive_partitioning = false)")
        found = zip(stored.columns, map(str, stored.types), strict=True)
        columns |= {name: kind for name, kind in found if name not in columns}
    entries = (
        f"    {name}: {{name: {name}, type: {kind}, default_value: null}}"
        for name, kind in (map(Constant, column) for column in columns.items())
    )
    text = _STORED.format(table=table, names=names, columns=",\n".join(entries))
    if table == "realizations":
        text += "\n" + _SUMS.format(shape=Constant(json.dumps([SUMS])), names=names, key=SUMS_KEY)
    return text


def file_names(store: Store, table: str, curves: Curves = None) -> str:
    """A list in SQL. With `curves` it hides the others' files, which DuckDB would have to open."""
    if curves is None or table not in PARTITIONS:
        return f"[{Constant(store.pattern(table))}]"
    if table == "realizations":
        folders = sorted({store.partition(table, (curve,)) for curve in curves})
    else:
        ledger, curves = Ledger(store, table), set(curves)
        folders = [
            folder
            for folder in store.curve_folders(table, curves)
            if any(footer.key[0] in curves for footer in ledger.footers(folder).values())
        ]
    paths = filter(None, [store.schema_source(table), *chain(*map(store.files, folders))])
    names = "\n".join(path.relative_to(store.root).as_posix() for path in paths)
    return f"split({Constant(names)}, chr(10))"


def check_footers(connection: duckdb.DuckDBPyConnection, names: str) -> None:
    footers = f"select file_name, value from parquet_kv_metadata(in_store({names}))"
    listed = connection.execute(f"{footers} where key = '{FOOTER_KEY}'").fetchall()
    require_no_repeats({Path(name): Footer.read(text) for name, text in listed})


def tables(store: Store) -> list[str]:
    return [*filter(str.isidentifier, store.tables())]
