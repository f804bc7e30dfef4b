"""A connection that shows only some of a store's points."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from queries import catalog
from queries.connection import Source, snapshot
from store import InputError
from store.errors import bad_condition
from store.layout import StorePath

POINTS = """
    select
        curve, model, n, k, gamma, delta, threshold,
        if(is_network(model), curve_setting(curve, 'name'), null) as network
    from points where not is_null_model(model)
"""
NULLS = "select curve, delta from points where is_null_model(model)"
# The theory has a finer grid than the points, so it is left whole.
KEYS = """
    select table_name, string_agg(column_name, ', ') from duckdb_columns()
    where column_name in ('curve', 'delta') and table_name != 'cavity' and schema_name = 'main'
    group by all
"""


@contextmanager
def part(
    store: Source, where: str = "", text: str | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    """The views, or those that `text` needs, at the points that meet a condition in SQL.

    Their values stay those of the whole store: a hidden baseline still serves its curve.
    """
    if isinstance(store, duckdb.DuckDBPyConnection):
        if where:
            raise InputError("where needs a store's folder, and not a connection. Give its path.")
        yield store
        return
    curves, deltas = _chosen(store, where) if where else ([], [])
    with snapshot(store, set(curves) or None, text, catalog.REUSED) as connection:
        if where:
            keys = connection.sql(KEYS).fetchall()
            connection.execute("create schema part")
            table = "create table part.chosen as select unnest(?) as curve, unnest(?) as delta"
            connection.execute(table, [curves, deltas])
            for view, key in keys:
                rows = f"from main.{view} semi join part.chosen using ({key})"
                connection.execute(f"create view part.{view} as {rows}")
            connection.execute("set search_path = 'part,main'")
        yield connection


def _chosen(store: StorePath, where: str) -> tuple[list[str], list[float]]:
    """The points' curves, and their values of delta. A network brings the nulls along."""
    with snapshot(store, None, POINTS + NULLS, ()) as connection:
        points = connection.sql(POINTS)
        try:
            found = points.filter(where).select("curve", "delta", "network").fetchall()
        except (
            duckdb.ParserException,
            duckdb.BinderException,
            duckdb.CatalogException,
            duckdb.ConversionException,
        ) as error:
            raise bad_condition(where, error, points.columns) from None
        if not found:
            raise InputError(f"No point meets --where {where!r}. The view `points` lists them.")
        if any(network for *_, network in found):
            found += connection.sql(NULLS).fetchall()
    return [row[0] for row in found], [row[1] for row in found]
