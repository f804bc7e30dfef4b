"""DuckDB connections with a store's views loaded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import duckdb

from queries import catalog
from store import DEFAULT_PATH, InputError, Store
from store.layout import StorePath
from store.locks import reading

if TYPE_CHECKING:
    import polars as pl

Source = StorePath | duckdb.DuckDBPyConnection  # a store, or an open connection to one

_READS_CATALOG = re.compile(r"\b(show|pragma|describe|information_schema|duckdb_\w+)\b", re.I)
_OF_THE_QUERY = duckdb.ParserException, duckdb.CatalogException, duckdb.OutOfMemoryException
_OF_ITS_VALUES = duckdb.BinderException, duckdb.ConversionException, duckdb.OutOfRangeException


def connect(store: StorePath = DEFAULT_PATH) -> duckdb.DuckDBPyConnection:
    """A connection with every view and macro. Each query sees the rows stored by then.

    Until it is closed, the store's files are not compacted.
    """
    opened = Store.open(store)
    with ExitStack() as stack:
        stack.enter_context(reading(opened))
        with _explained(opened):
            connection = _connect(opened, list(catalog.statements()))
        # The connection keeps its functions until it closes, and so this one keeps the lock.
        lock = stack.pop_all()
        connection.create_function("_holds_lock", lambda: bool(lock), [], duckdb.sqltype("boolean"))
        return connection


def preamble(store: Store) -> str:
    # The path is a literal, because binding a parameter makes DuckDB import NumPy and pandas.
    return f"set variable store = {duckdb.ConstantExpression(store.root.as_posix())};\n"


def _connect(store: Store, names: list[str], frozen: bool = False) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    script = catalog.script([*names, "_repeats"], frozen)
    connection.execute("set enable_progress_bar = false;" + preamble(store) + script)
    if repeated := connection.execute("from _repeats limit 1").fetchone():
        raise InputError(
            f"{repeated[0]} repeats another file's rows. Run `python -m store verify --set-aside`, "
            "and from now on join stores with `python -m store merge`."
        )
    return connection


@contextmanager
def snapshot(store: StorePath) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection for many queries, on which the costly views are computed once."""
    opened, names = Store.open(store), list(catalog.statements())
    with reading(opened), _explained(opened), _connect(opened, names, frozen=True) as connection:
        yield connection


@contextmanager
def connection_for(text: str, store: Source) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with only the views that `text` needs, which is quicker to open."""
    if isinstance(store, duckdb.DuckDBPyConnection):
        yield store
        return
    names = list(catalog.statements()) if _READS_CATALOG.search(text) else catalog.mentioned(text)
    opened = Store.open(store)
    with reading(opened), _explained(opened), _connect(opened, names) as connection:
        yield connection


@contextmanager
def _explained(store: Store) -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        message = str(error).strip()
        if missing := re.search(r"Table with name (\S+) does not exist", message):
            views = ", ".join(catalog.descriptions())
            raise InputError(f"There is no view {missing[1]}. The views are {views}.") from None
        if not isinstance(error, _OF_THE_QUERY):
            from store.verify import require_sound  # it loads pyarrow

            # DuckDB does not always say which file it could not read.
            require_sound(store, thorough=not isinstance(error, _OF_ITS_VALUES))
        raise InputError(message) from None


def sql(
    text: str, store: Source = DEFAULT_PATH, parameters: Sequence[object] = ()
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
