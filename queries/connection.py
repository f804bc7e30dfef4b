"""DuckDB connections with a store's views loaded."""

import re
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import duckdb
lazy import polars as pl
lazy import pyarrow as pa

from queries import catalog, sources
from queries.sources import Curves
from store import DEFAULT_PATH, InputError, Store
from store.command import on_stop
from store.layout import StorePath
from store.locks import reading
lazy from store.verify import require_sound

Source = StorePath | duckdb.DuckDBPyConnection  # a store, or an open connection to one

HEADER = """\
-- The views of a spectral-detectability store. The toolkit rewrites this file.
-- It needs DuckDB 2.0 or later. `detectability sql --out DIR` writes the views as plain tables.
-- In the store's folder:  duckdb -init views.sql
-- From elsewhere:         set variable store = 'path/to/store';  and then  .read views.sql

set variable checked = (
    select error('These views need DuckDB 2.0 or later, and this is ' || version())
    where split_part(version()[2:], '.', 1)::int < 2
);

"""
_READS_CATALOG = re.compile(r"\b(show|pragma|describe|information_schema|duckdb_\w+)\b", re.I)
_OF_THE_QUERY = duckdb.ParserException, duckdb.CatalogException, duckdb.OutOfMemoryException
_OF_ITS_VALUES = duckdb.BinderException, duckdb.ConversionException, duckdb.OutOfRangeException


def connect(store: StorePath = DEFAULT_PATH) -> duckdb.DuckDBPyConnection:
    """A connection with every view and macro. Each query sees the rows stored by then.

    Until it is closed, the store's files are not compacted.
    """
    opened = Store.open(store)
    with ExitStack() as lock:
        lock.enter_context(reading(opened))
        with _explained(opened):
            connection = _connect(opened, None)
        # A connection has no hook for its closing, but it then lets go of what was registered.
        about = pa.table({"path": [str(opened.root)], "format_version": [opened.version()]})
        weakref.finalize(about, lock.pop_all().close)
        return connection.register("store", about)


def _connect(
    store: Store, text: str | None, frozen: Sequence[str] = (), curves: Curves = None
) -> duckdb.DuckDBPyConnection:
    """With all that `text` needs, or with everything."""
    connection = duckdb.connect()
    with suppress(duckdb.InvalidInputException):  # a notebook with no widgets, where it is off
        connection.execute("set enable_progress_bar = false")
    connection.execute(sources.location(store))
    script = catalog.script(
        catalog.everything() if text is None else catalog.mentioned(text), frozen
    )
    words = catalog.words(f"{script} {text}")
    for table in sources.tables(store):
        if text is None or f"stored_{table}" in words:
            names = sources.file_names(store, table, curves)
            if store.is_partitioned(table) and (store.root / table).exists():
                sources.check_footers(connection, names)
            connection.execute(sources.source(connection, store, table, names))
    connection.execute(script)
    return connection


@contextmanager
def snapshot(
    store: StorePath,
    curves: Curves = None,
    text: str | None = None,
    frozen: Sequence[str] = catalog.REUSED,
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection for many queries, or those in `text`. The `frozen` views are computed once."""
    opened = Store.open(store)
    with (
        reading(opened),
        _explained(opened),
        _connect(opened, text, frozen, curves) as connection,
        on_stop(connection.interrupt),  # DuckDB's own check for signals can wait for ever
    ):
        yield connection


@contextmanager
def connection_for(
    text: str, store: Source, curves: Curves = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with only the views that `text` needs, which is quicker to open."""
    if isinstance(store, duckdb.DuckDBPyConnection):
        yield store
        return
    with snapshot(store, curves, None if _READS_CATALOG.search(text) else text, ()) as connection:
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
            # DuckDB does not always say which file it could not read.
            require_sound(store, thorough=not isinstance(error, _OF_ITS_VALUES))
        raise InputError(message) from None


def sql(
    text: str,
    store: Source = DEFAULT_PATH,
    parameters: Sequence[object] = (),
    curves: Curves = None,
) -> pl.DataFrame:
    """Run a query on the store's views. `parameters` fill its `?` marks.

    With `curves`, the views see only those curves' graphs, and the others cost no time.
    """
    with connection_for(text, store, curves) as connection:
        result = connection.sql(text, params=list(parameters) or None)
        if result is None:
            raise InputError(
                "That SQL gives no rows. End it with a select, or use queries.connect."
            )
        frame: pl.DataFrame = result.pl()
        return frame


def views_script(store: Store) -> str:
    """All that a stock DuckDB client needs, but for the store's path."""
    with _explained(store), duckdb.connect() as connection:
        connection.execute(sources.location(store))
        tables = [
            sources.source(connection, store, table, sources.file_names(store, table))
            for table in sources.tables(store)
        ]
    return "\n\n".join([sources.IN_STORE, *tables, catalog.script(catalog.everything())]) + "\n"


def write_views(store: StorePath = DEFAULT_PATH) -> None:
    """Keep the store's `views.sql` in step with this release and the store's columns."""
    opened = Store.open(store)
    text = HEADER + views_script(opened)
    if not opened.views.exists() or opened.views.read_bytes() != text.encode():
        opened.write_text(opened.views, text)
