"""One Parquet file of a store: its rows, and the footer that lists them."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from store import schema
from store.errors import DamageError
from store.holdings import FOOTER_KEY, Footer
from store.schema import REQUIRED, SUMS_KEY, TABLES, Columns, require_known
from store.sums import is_worth_summing, sums_of

_ARROW = {
    **{schema.TEXT: pa.string(), schema.INTEGER: pa.int64(), "integer": pa.int32()},
    **{schema.REAL: pa.float64(), schema.SWITCH: pa.bool_(), schema.TIME: pa.timestamp("us")},
}
_ARROW |= {f"{name}[]": pa.list_(pa.field("element", kind)) for name, kind in _ARROW.items()}
REAL, REALS = _ARROW[schema.REAL], _ARROW[schema.REALS]
ROW_GROUP = 65_536
SETTINGS = (
    *("k", "gamma", "delta", "inside_share", "kesten_stigum"),
    *("slope_bias", "histogram_low", "histogram_high"),
)


@cache
def _arrow_schema(columns: tuple[tuple[str, str], ...]) -> pa.Schema:
    return pa.schema(
        pa.field(name, _ARROW[kind.removesuffix(REQUIRED)], not kind.endswith(REQUIRED))
        for name, kind in columns
    )


def arrow_schema(columns: Columns) -> pa.Schema:
    return _arrow_schema(tuple(columns.items()))


def as_table(rows: list[dict[str, Any]], columns: Columns) -> pa.Table:
    """Arrow by itself would drop an unknown column without a word."""
    require_known(set().union(*rows), columns)
    return pa.Table.from_pylist(rows, arrow_schema(columns))


def do_without_pandas() -> None:
    """Arrow loads pandas once, only to ask if a list is a Series, which takes a fifth of a second.

    Afterwards it takes a pandas frame only when told so. So this is for a command that runs
    nobody else's code.
    """

    def refuse(name: str, *_: object) -> None:
        if name == "pandas":
            raise ImportError(name)

    sys.meta_path.insert(0, finder := SimpleNamespace(find_spec=refuse))
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)


def joined(tables: Iterable[pa.Table]) -> pa.Table:
    """With every column that any of them has."""
    return pa.concat_tables(tables, promote_options="default")


def conformed(rows: pa.Table, fields: pa.Schema) -> pa.Table:
    """In this order and these types, with NULL for a column that the rows lack."""
    have, nulls = set(rows.column_names), cache(partial(pa.nulls, len(rows)))
    columns = [rows[f.name] if f.name in have else nulls(f.type) for f in fields]
    return pa.Table.from_arrays(columns, names=fields.names).cast(fields)


def write(rows: pa.Table, path: Path, footer: Footer) -> None:
    about = {FOOTER_KEY: footer.text}
    if "summed" in rows.column_names:
        if is_worth_summing(footer.holdings):
            about[SUMS_KEY] = json.dumps(sums_of(rows))
        mark = pa.repeat(pa.scalar(SUMS_KEY in about or None, pa.bool_()), len(rows))
        rows = rows.set_column(rows.schema.get_field_index("summed"), "summed", mark)
    fields = list(rows.schema)
    leaves = [f"{f.name}.list.element" if pa.types.is_list(f.type) else f.name for f in fields]
    # Measured numbers are all different and hardly compress, so they are stored as they are.
    repetitive = [
        leaf
        for field, leaf in zip(fields, leaves, strict=True)
        if field.type not in (REAL, REALS) or field.name in SETTINGS
    ]
    options = {
        "compression": dict.fromkeys(leaves, "none") | dict.fromkeys(repetitive, "zstd"),
        "use_dictionary": [leaf for leaf in repetitive if leaf != "realization"],
        "write_statistics": [field.name for field in fields if not pa.types.is_list(field.type)],
        "write_page_checksum": True,
        "write_batch_size": ROW_GROUP,  # each batch and page has a cost, even in an empty column
        "max_rows_per_page": ROW_GROUP,
        "store_schema": False,
    }
    with _native(path, "w") as file, pq.ParquetWriter(file, rows.schema, **options) as writer:
        writer.write_table(rows, row_group_size=ROW_GROUP)
        writer.add_key_value_metadata(about)


def _native(path: Path, mode: str) -> pa.NativeFile:
    """With a Python file, Arrow's threads may still want the interpreter as it exits, and abort."""
    return pa.OSFile(os.fsencode(path), mode)


@contextmanager
def _opened(path: Path, table: str) -> Iterator[pq.ParquetFile]:
    with _native(path, "r") as file:
        try:
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
            listed = FOOTER_KEY.encode() in (parquet.metadata.metadata or {})
            if not listed or not _belongs(parquet.schema_arrow, table):
                raise DamageError(path, "foreign")
            yield parquet
        except DamageError:
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
            raise DamageError(path, "damaged") from error


def _belongs(found: pa.Schema, table: str) -> bool:
    """A later release's file may have more columns, or be of a table unknown to this one."""
    known = arrow_schema(TABLES.get(table, {}))
    return found == known or all(
        found.field(field.name).type == field.type if field.name in found.names else field.nullable
        for field in known
    )


def read_schema(path: Path, table: str) -> pa.Schema:
    with _opened(path, table) as parquet:
        return parquet.schema_arrow.remove_metadata()


def read_footer(path: Path, table: str) -> Footer:
    with _opened(path, table) as parquet:
        return Footer.read(parquet.metadata.metadata[FOOTER_KEY.encode()])


def read_sums(path: Path, table: str) -> list[dict[str, Any]] | None:
    with _opened(path, table) as parquet:
        text = parquet.metadata.metadata.get(SUMS_KEY.encode())
        return None if text is None else json.loads(text)


def read(path: Path, table: str, columns: list[str] | None = None) -> pa.Table:
    """Every page is checked against its checksum."""
    with _opened(path, table) as parquet:
        return parquet.read(columns).replace_schema_metadata()
