"""DuckDB connections with a store's views loaded."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from queries import catalog
from store import DEFAULT_PATH, InputError, Store
from store.holdings import FOOTER_KEY, Footer, require_no_repeats
from store.layout import StorePath
from store.locks import reading

if TYPE_CHECKING:
    import polars as pl

Source = StorePath | duckdb.DuckDBPyConnection  # a store, or an open connection to one
Curves = Iterable[str] | None  # the only curves whose graphs are read

_FOOTERS = f"""
    select file_name, value from parquet_kv_metadata({{table}}_files()) where key = '{FOOTER_KEY}'
"""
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


def _connect(
    store: Store, names: list[str], frozen: Sequence[str] = (), curves: Curves = None
) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    with suppress(duckdb.InvalidInputException):  # a notebook with no widgets, where it is off
        connection.execute("set enable_progress_bar = false")
    connection.execute(preamble(store) + ("" if curves is None else _only(store, curves)))
    needed = catalog.ordered(names)
    for table in ("realizations", "statistics"):
        if f"{table}_files" in needed:
            connection.execute(catalog.statements()[f"{table}_files"])
            listed = connection.execute(_FOOTERS.format(table=table)).fetchall()
            require_no_repeats({Path(name): Footer.read(text) for name, text in listed})
    connection.execute(catalog.script(needed, frozen))
    return connection


def _only(store: Store, curves: Iterable[str]) -> str:
    """SQL that hides every other curve's files, which DuckDB would otherwise have to open."""
    folders = {store.partition("realizations", (curve,)) for curve in curves}
    paths = [store.empty_file("realizations"), *chain(*map(store.files, sorted(folders)))]
    names = "\n".join(path.relative_to(store.root).as_posix() for path in paths)
    return f"set variable realizations = split({duckdb.ConstantExpression(names)}, chr(10));\n"


@contextmanager
def snapshot(
    store: StorePath, curves: Curves = None, text: str = "", frozen: Sequence[str] = catalog.REUSED
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection for many queries, or those in `text`. The `frozen` views are computed once."""
    opened, names = Store.open(store), catalog.mentioned(text) or list(catalog.statements())
    with reading(opened), _explained(opened), _connect(opened, names, frozen, curves) as connection:
        yield connection


@contextmanager
def connection_for(
    text: str, store: Source, curves: Curves = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with only the views that `text` needs, which is quicker to open."""
    if isinstance(store, duckdb.DuckDBPyConnection):
        yield store
        return
    names = list(catalog.statements()) if _READS_CATALOG.search(text) else catalog.mentioned(text)
    opened = Store.open(store)
    with reading(opened), _explained(opened), _connect(opened, names, (), curves) as connection:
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
    text: str,
    store: Source = DEFAULT_PATH,
    parameters: Sequence[object] = (),
    curves: Curves = None,
) -> "pl.DataFrame":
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


def write_views(store: StorePath = DEFAULT_PATH) -> None:
    """Keep the store's `views.sql`, for stock DuckDB clients, in step with this release."""
    opened = Store.open(store)
    text = catalog.HEADER + catalog.script(catalog.statements()) + "\n"
    if not opened.views.exists() or opened.views.read_bytes() != text.encode():
        opened.write_text(opened.views, text)
