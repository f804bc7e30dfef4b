"""Find the files that do not belong in a store, and set them aside."""

import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from store import files
from store.compact import PATIENCE
from store.curves import references
from store.errors import DamageError
from store.holdings import Claims, Footer, Holdings, repeating, union
from store.keys import groups, new_records, new_rows
from store.layout import EMPTY_FILE, SCHEMA_FILE, Store
from store.ledger import Ledger
from store.locks import alone, reading, replace
from store.sums import are_sums_of
from store.tables import create, key_columns, widened


class Fault(NamedTuple):
    path: Path
    table: str
    kind: str  # damaged, foreign, duplicated, missing, or orphaned by the loss of its record


def verify(store: Store, thorough: bool = True) -> list[Fault]:
    """Check every footer, and if `thorough` every page against its checksum."""
    with reading(store):
        faults = list(_faults(store, thorough))
        return faults or list(_orphans(store))


def require_sound(store: Store, thorough: bool = True) -> None:
    """Raise for the first file that cannot be read as part of the store."""
    for path, _, kind in verify(store, thorough):
        if kind not in ("duplicated", "orphaned"):
            raise DamageError(path, kind)


def set_aside(store: Store) -> list[Fault]:
    """Move each faulty file out of the tables. Rows that only a duplicate holds stay in."""
    faults = verify(store)
    if faults:
        with alone(store, PATIENCE):
            for path, table, kind in faults:
                if path.is_file():
                    place = store.aside / uuid.uuid4().hex[:8] / path.relative_to(store.root)
                    place.parent.mkdir(parents=True)
                    if kind == "duplicated" and _keep_own_rows(store, table, path, place):
                        continue
                    path.replace(place)
        create(store)  # a schema file may have gone, and with it the knowledge of some columns
        for table in {fault.table for fault in faults} & set(store.tables()):
            for path in store.table_files(table):
                widened(store, table, files.read_schema(path, table))
    return faults


def _faults(store: Store, thorough: bool) -> Iterator[Fault]:
    for table in store.tables():
        if store.schema_source(table) is None and (store.root / table).exists():
            yield Fault(store.schema_file(table), table, "missing")
        claims: dict[Path, Claims] = {}
        for path in store.table_files(table):
            try:
                claims[path] = _checked(store, table, path, thorough).claims
                if not store.is_partitioned(table):
                    key = list(key_columns(store, table))
                    records = groups(files.read(path, table, key), key)
                    claims[path] = {record: [range(1)] for record in records}
            except DamageError as error:
                yield Fault(path, table, error.kind)
        yield from (Fault(path, table, "duplicated") for path in repeating(claims))


def _orphans(store: Store) -> Iterator[Fault]:
    """Curves that name a network or a list of parameters which the store lacks."""
    known = set()
    for table, column in (("networks", "id"), ("networks", "structure"), ("parameters", "id")):
        for path in store.table_files(table):
            known.update(files.read(path, table, [column])[column].to_pylist())
    for (curve,) in Ledger(store).partitions():
        if not known.issuperset(references(curve)):
            yield Fault(store.partition("realizations", (curve,)), "realizations", "orphaned")


def _checked(store: Store, table: str, path: Path, thorough: bool) -> Footer:
    footer = files.read_footer(path, table)
    partitioned = store.is_partitioned(table) and path.name not in (SCHEMA_FILE, EMPTY_FILE)
    if partitioned and path.parent != store.partition(table, footer.key):
        raise DamageError(path, "foreign")
    if thorough:
        rows = files.read(path, table)
        if partitioned and new_rows(rows, {})[1] != footer.holdings:
            raise DamageError(path, "damaged")
        if "summed" in rows.column_names and not are_sums_of(files.read_sums(path, table), rows):
            raise DamageError(path, "damaged")
    return footer


def _keep_own_rows(store: Store, table: str, path: Path, place: Path) -> bool:
    """Copy a duplicate to `place`, and cut it down to the rows that no other file has, if any."""
    others = []
    for other in store.files(path.parent):
        try:
            if other != path:
                others.append((other, _checked(store, table, other, thorough=True)))
        except DamageError:
            continue
    rows = files.read(path, table)
    holdings: Holdings = {}
    if store.is_partitioned(table):
        rows, holdings = new_rows(rows, union(footer.holdings for _, footer in others))
    else:
        key = list(key_columns(store, table))
        rows = new_records(rows, key, (files.read(other, table, key) for other, _ in others))
    if len(rows):
        shutil.copyfile(path, place)
        with store.staging() as staged:
            files.write(rows, staged, Footer(files.read_footer(path, table).key, holdings))
            replace(store, [path], staged)
    return bool(len(rows))
