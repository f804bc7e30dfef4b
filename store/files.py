"""One Parquet file of a store: its rows, and the footer that lists them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from store.errors import InputError
from store.keys import Holdings, Key, Stream
from store.schema import REAL, REALS, TABLES

FOOTER_KEY = b"spectral_detectability.rows"
ROW_GROUP = 65_536
SETTINGS = (
    *("k", "gamma", "delta", "inside_share", "kesten_stigum"),
    *("slope_bias", "histogram_low", "histogram_high"),
)


class Footer(NamedTuple):
    """Both are empty in a table that is not partitioned."""

    key: Key
    holdings: Holdings


class DamageError(InputError):
    def __init__(self, path: Path, kind: str) -> None:
        cause = "does not belong where it is" if kind == "foreign" else f"is {kind}"
        super().__init__(
            f"{path} {cause}. Run `python -m store verify --set-aside` on its store, "
            "and then rerun to refill any missing rows."
        )
        self.kind = kind


def write(rows: pa.Table, path: Path, footer: Footer) -> None:
    fields = list(rows.schema)
    leaves = [field.name + ".list.element" * pa.types.is_list(field.type) for field in fields]
    # Measured numbers are all different and hardly compress, so they are stored as they are.
    repetitive = [
        leaf
        for field, leaf in zip(fields, leaves, strict=True)
        if field.type not in (REAL, REALS) or field.name in SETTINGS
    ]
    streams = [
        {**stream._asdict(), "ranges": [[span.start, span.stop] for span in spans]}
        for stream, spans in footer.holdings.items()
    ]
    options = {
        "compression": dict.fromkeys(leaves, "none") | dict.fromkeys(repetitive, "zstd"),
        "use_dictionary": [leaf for leaf in repetitive if leaf != "realization"],
        "write_statistics": [field.name for field in fields if not pa.types.is_list(field.type)],
        "write_page_checksum": True,
        "store_schema": False,
    }
    with path.open("wb") as file, pq.ParquetWriter(file, rows.schema, **options) as writer:
        writer.write_table(rows, row_group_size=ROW_GROUP)
        listing = json.dumps({"key": footer.key, "streams": streams}, separators=(",", ":"))
        writer.add_key_value_metadata({FOOTER_KEY: listing})


@contextmanager
def _opened(path: Path, table: str) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as file:
        try:
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
            listed = FOOTER_KEY in (parquet.metadata.metadata or {})
            if not listed or parquet.schema_arrow != TABLES[table]:
                raise DamageError(path, "foreign")
            yield parquet
        except DamageError:
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
            raise DamageError(path, "damaged") from error


def read_footer(path: Path, table: str) -> Footer:
    with _opened(path, table) as parquet:
        listing = json.loads(parquet.metadata.metadata[FOOTER_KEY])
        holdings = {
            Stream(*map(entry.pop, Stream._fields)): [range(*span) for span in entry["ranges"]]
            for entry in listing["streams"]
        }
        return Footer(tuple(listing["key"]), holdings)


def read(path: Path, table: str, columns: list[str] | None = None) -> pa.Table:
    """Every page is checked against its checksum."""
    with _opened(path, table) as parquet:
        return parquet.read(columns).replace_schema_metadata()
