"""Which file some imported rows are from, so that none comes in twice."""

import hashlib
import io

import polars as pl

from ingest.tables import Table
from store import files
from store.errors import InputError
from store.ledger import Ledger
from store.locks import reading
from store.schema import SAMPLED


def source_of(ledger: Ledger, body: Table, rows: pl.DataFrame) -> str:
    """A hash of the file's cells, or the source of an earlier import that begins as these rows do.

    So a file that is saved another way adds nothing, and one that has grown adds its new rows.
    """
    body.trimmed().cells.write_csv(cells := io.BytesIO(), include_header=False)
    own = f"import:{hashlib.sha256(cells.getbuffer()).hexdigest()[:16]}"
    for (source,), earlier in _imported(ledger, rows.columns).group_by("source"):
        shared = rows.cast({name: earlier.schema[name] for name in rows.columns})
        common = len(earlier.join(shared, rows.columns, how="semi", nulls_equal=True))
        if common == min(len(earlier), len(rows)):
            return str(source)
        if source == own:
            raise InputError(
                f"This file was imported before as {earlier['curve'][0]}, with other points or "
                "values. Give the same columns and constants as then, or use another store."
            )
    return own


def _imported(ledger: Ledger, columns: list[str]) -> pl.DataFrame:
    store, parts = ledger.store, [pl.DataFrame(schema={"source": pl.String})]
    if store.exists():
        with reading(store):
            for folder in store.folders(ledger.table):
                for path, footer in ledger.footers(folder).items():
                    if any(stream.source != SAMPLED for stream in footer.holdings):
                        table = files.read(path, ledger.table, ["source", *columns])
                        parts.append(pl.DataFrame(table).filter(pl.col("source") != SAMPLED))
    return pl.concat(parts, how="diagonal")
