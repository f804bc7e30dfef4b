"""Take rows out of a store, and put them back. What is taken out is kept as a store of its own."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from store import files
from store.commit import commit_records, commit_rows
from store.compact import PATIENCE
from store.curves import references
from store.errors import InputError, bad_condition, unknown
from store.holdings import Footer, Holdings, difference, union
from store.keys import new_rows
from store.layout import Store, flush
from store.ledger import Ledger
from store.locks import alone, reading, replace
from store.merge import merge
from store.schema import REALIZATIONS, SAMPLED
from store.tables import adopt, create

COLUMNS = ["curve", "delta", "measure", "source", "seed", "realization", "model", "n", "k", "run"]
MAIN, PREFIX = "realizations", "removed-"
SOURCES = "sources.json"  # in a removal: those that its curves had when it was made


class Selection(NamedTuple):
    rows: dict[str, Holdings]  # by curve
    held: dict[str, Holdings]  # all that those curves have


def select(store: Store, condition: str) -> Selection:
    """The rows of `realizations` that meet a condition in SQL on their COLUMNS."""
    ledger, chosen = Ledger(store), defaultdict(list)
    with reading(store), duckdb.connect(config={"enable_external_access": False}) as connection:

        def matching(rows: pa.Table) -> pa.Table:
            try:
                return connection.from_arrow(rows).filter(condition).to_arrow_table()
            except duckdb.Error as error:
                raise bad_condition(condition, error, COLUMNS) from None

        matching(files.arrow_schema(REALIZATIONS).empty_table().select(COLUMNS))
        for folder in store.folders(MAIN):
            for path, footer in ledger.footers(folder).items():
                if len(rows := matching(files.read(path, MAIN, COLUMNS))):
                    chosen[footer.key[0]].append(new_rows(rows, {})[1])
        return Selection(
            {curve: union(parts) for curve, parts in sorted(chosen.items())},
            {curve: ledger.holdings(curve) for curve in chosen},
        )


def remove(store: Store, chosen: dict[str, Holdings]) -> Path:
    """Move these graphs' rows out of every table, and give the folder that now has them.

    Each row is safely there before it leaves, and its graph's own row leaves last. So after a kill,
    either `restore` or the same command finishes the job.
    """
    create(store)
    with alone(store, PATIENCE):
        aside = Store(store.aside / f"{PREFIX}{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
        create(aside)
        aside.write_text(aside.root / SOURCES, json.dumps(sorted(_sources(store, chosen))))
        _copy_records(store, aside, {name for curve in chosen for name in references(curve)})
        tables = filter(store.is_partitioned, store.tables())
        for table in sorted(tables, key=lambda table: table == MAIN):
            adopt(aside, store, table)
            for path in (path for folder in store.folders(table) for path in store.files(folder)):
                key, holdings = files.read_footer(path, table)
                if (kept := difference(holdings, chosen.get(key[0], {}))) != holdings:
                    rows = files.read(path, table)
                    commit_rows(Ledger(aside, table), new_rows(rows, kept)[0])
                    _cut(store, path, new_rows(rows, chosen[key[0]])[0], Footer(key, kept))
    return aside.root


def _sources(store: Store, curves: Iterable[str]) -> set[str]:
    paths = (path for curve in curves for path in store.files(store.partition(MAIN, (curve,))))
    return {stream.source for path in paths for stream in files.read_footer(path, MAIN).holdings}


def _copy_records(store: Store, aside: Store, named: set[str]) -> None:
    """So that the removed rows mean there what they did here. Only named networks go too."""
    for table in filterfalse(store.is_partitioned, store.tables()):
        adopt(aside, store, table)
        for path in store.files(store.root / table):
            records = files.read(path, table)
            if table == "networks":
                hashes = zip(
                    records["id"].to_pylist(), records["structure"].to_pylist(), strict=True
                )
                records = records.filter([not named.isdisjoint(each) for each in hashes])
            commit_records(aside, table, records)


def _cut(store: Store, path: Path, rows: pa.Table, footer: Footer) -> None:
    if not len(rows):
        path.unlink()
        flush(path.parent)
        return
    with store.staging() as staged:
        files.write(rows, staged, footer)
        replace(store, [path], staged)


def removals(store: Store) -> list[str]:
    """The oldest first."""
    return sorted(path.parent.name for path in store.aside.glob(f"{PREFIX}*/{store.marker.name}"))


def restore(store: Store, name: str | None = None) -> int:
    """Put back the rows of a removal, by default the latest, and give the number of graphs."""
    if not (names := removals(store)):
        raise InputError(f"No rows have been removed from {store.root}, so none can be restored.")
    if name is not None and Path(name).name not in names:
        raise unknown("removal", name, names)
    aside = Store.open(store.aside / Path(name or names[-1]).name)
    curves = [curve for (curve,) in Ledger(aside).partitions()]
    with reading(store):
        imports, now = _sources(aside, curves) - {SAMPLED}, _sources(store, curves)
    if imports and now - {SAMPLED, *json.loads((aside.root / SOURCES).read_bytes())}:
        raise InputError(
            "Rows have been imported to these curves since, and may be the same graphs. Remove "
            f"those first, or if they are others, run `detectability store merge {aside.root}`."
        )
    added = merge(store, [aside])
    aside.marker.unlink()  # first, so that a kill leaves no damaged removal to be offered
    shutil.rmtree(aside.root)
    return added
