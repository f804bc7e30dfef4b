"""One Parquet file of a store: its rows, and the footer that lists them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from store.errors import DamageError
from store.holdings import FOOTER_KEY, Footer
from store.schema import REAL, REALS, TABLES

ROW_GROUP = 65_536
SETTINGS = (
    *("k", "gamma", "delta", "inside_share", "kesten_stigum"),
    *("slope_bias", "histogram_low", "histogram_high"),
)


def write(rows: pa.Table, path: Path, footer: Footer) -> None:
    fields = list(rows.schema)
    leaves = [field.name + ".list.element" * pa.types.is_list(field.type) for field in fields]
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
        "store_schema": False,
    }
    with _native(path, "w") as file, pq.ParquetWriter(file, rows.schema, **options) as writer:
        writer.write_table(rows, row_group_size=ROW_GROUP)
        writer.add_key_value_metadata({FOOTER_KEY: footer.text})


def _native(path: Path, mode: str) -> pa.NativeFile:
    """With a Python file, Arrow's threads may still want the interpreter as it exits, and abort."""
    return pa.OSFile(os.fsencode(path), mode)


@contextmanager
def _opened(path: Path, table: str) -> Iterator[pq.ParquetFile]:
    with _native(path, "r") as file:
        try:
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
            listed = FOOTER_KEY.encode() in (parquet.metadata.metadata or {})
            if not listed or parquet.schema_arrow != TABLES[table]:
                raise DamageError(path, "foreign")
            yield parquet
        except DamageError:
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
            raise DamageError(path, "damaged") from error


def read_footer(path: Path, table: str) -> Footer:
    with _opened(path, table) as parquet:
        return Footer.read(parquet.metadata.metadata[FOOTER_KEY.encode()])


def read(path: Path, table: str, columns: list[str] | None = None) -> pa.Table:
    """Every page is checked against its checksum."""
    with _opened(path, table) as parquet:
        return parquet.read(columns).replace_schema_metadata()
