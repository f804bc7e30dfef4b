"""DuckDB connections with a store's views loaded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb

from queries import catalog
from store import DEFAULT_PATH, InputError, Store
from store.layout import StorePath

if TYPE_CHECKING:
    import polars as pl

_READS_CATALOG = re.compile(r"\b(show|pragma|describe|information_schema|duckdb_\w+)\b", re.I)


def connect(store: StorePath = DEFAULT_PATH) -> duckdb.DuckDBPyConnection:
    """A connection with every view and macro. Each query sees the rows stored by then."""
    return _connect(store, list(catalog.statements()))


def _connect(store: StorePath, names: list[str]) -> duckdb.DuckDBPyConnection:
    root = Store.open(store).root
    connection = duckdb.connect()
    # The path is a literal, because binding a parameter makes DuckDB import NumPy and pandas.
    path = duckdb.ConstantExpression(root.as_posix())
    connection.execute(f"set enable_progress_bar = false; set variable store = {path};")
    connection.execute(catalog.script(names))
    return connection


@contextmanager
def connection_for(text: str, store: StorePath) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with only the views that `text` needs, which is quicker to open."""
    names = list(catalog.statements()) if _READS_CATALOG.search(text) else catalog.mentioned(text)
    try:
        with _connect(store, names) as connection:
            yield connection
    except duckdb.Error as error:
        raise InputError(_explain(error)) from None


def _explain(error: duckdb.Error) -> str:
    message = str(error).strip()
    if missing := re.search(r"Table with name (\S+) does not exist", message):
        return f"There is no view {missing[1]}. The views are {', '.join(catalog.descriptions())}."
    if re.search(r"realizations/part=.*\.parquet", message):
        return (
            f"{message}\nIf that file is damaged, move it out of the store and rerun to refill it."
        )
    return message


def sql(
    text: str, store: StorePath = DEFAULT_PATH, parameters: Sequence[object] = ()
) -> "pl.DataFrame":
    """Run a query on the store's views. `parameters` fill its `?` marks."""
    with connection_for(text, store) as connection:
        result = connection.sql(text, params=list(parameters) or None)
        if result is None:
            raise InputError(
                "That SQL gives no rows. End it with a select, or use queries.connect."
            )
        frame: pl.DataFrame = result.pl()
        return frame


def write_views(store: StorePath = DEFAULT_PATH) -> None:
    """Keep the store's `views.sql`, for stock DuckDB clients, in step with this release."""
    opened = Store.open(store)
    text = catalog.HEADER + catalog.script(catalog.statements()) + "\n"
    if not opened.views.exists() or opened.views.read_bytes() != text.encode():
        opened.write_text(opened.views, text)
