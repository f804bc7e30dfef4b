"""Bring in per-graph results that were computed elsewhere."""

import json
import os
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingest.importing.repeats import source_of, unseen
from ingest.readers.source import Source
from ingest.readers.tables.cells import Table, as_numbers, listed, plain_name
from ingest.readers.tables.files import read_table
from ingest.readers.tables.text import without_comments
from store.commit import commit_records, commit_rows
from store.errors import InputError, unknown
from store.files import as_table
from store.layout import DEFAULT_PATH, Store, StorePath
from store.ledger import Ledger
from store.schema import REALIZATIONS, RUNS
from store.tables import create

VALUES = (
    *("energy", "edges", "lambda_1", "lambda_2", "lambda_min", "lambda_2_abs"),
    *("modularity_lambda", "ds_correlation", "modularity_overlap", "bethe_hessian_overlap"),
)
MEASURE = "imported"
ROWS_A_COMMIT = 500_000


def import_results(
    path: str | os.PathLike[str],
    store: StorePath = DEFAULT_PATH,
    columns: Mapping[str, str] | None = None,
    overlaps: bool | None = None,
    **constants: Any,
) -> int:
    """Add a CSV or Parquet file with a row for each graph, and give the number of new rows.

    `columns` maps the store's names to the file's, where they differ. `constants`, such as
    `model="ppm", n=1000`, give what the file leaves out. `overlaps` says whether the file shares
    graphs with earlier imports, where its values have too few digits to show that.
    """
    target, columns = Store.at(store), dict(columns or {})
    with ThreadPoolExecutor(2) as threads:
        reading = threads.submit(_read, Path(path).expanduser())
        from ingest.importing.points import POINT, by_point  # the models load meanwhile

        for name in (*columns, *constants):
            if name not in (valid := POINT if name in constants else (*POINT, *VALUES)):
                raise unknown("name", name, valid)
        body, places = _find_columns(reading.result(), (*POINT, *VALUES), columns)
        if both := [name for name in constants if name in places]:
            raise InputError(f"{both[0]} is both a column of {path} and a constant. Give it once.")
        hashing = threads.submit(source_of, body)
        points, rows = by_point(_frame(body, places), body, constants)

        ledger, run, source = Ledger(target), uuid.uuid4().hex[:16], hashing.result()
        rows = unseen(ledger, source, points, rows, overlaps)
        key = {"measure": MEASURE, "source": source, "run": run}
        shared = as_table([point | key for point in points.to_dicts()], REALIZATIONS)
        shared = shared.select([*points.columns, *key])

        def commit(part: pl.DataFrame) -> int:
            whole, own = shared.take(part["point"].to_arrow()), part.drop("point").to_arrow()
            for name in own.column_names:
                whole = whole.append_column(name, own[name])
            return len(commit_rows(ledger, whole))

        create(target)
        added = sum(threads.map(commit, rows.iter_slices(ROWS_A_COMMIT)))
    if added:
        command = f"import {path} as {source}, with {json.dumps(columns | constants, default=str)}"
        record = {"run": run, "status": "finished", "command": command, "graphs": added}
        record["started"] = datetime.now(UTC).replace(tzinfo=None)
        commit_records(target, "runs", as_table([record], RUNS))
    return added


def _read(path: Path) -> Table:
    return without_comments(read_table(Source.at(path), coding=listed))


def _find_columns(
    table: Table, names: tuple[str, ...], columns: dict[str, str]
) -> tuple[Table, dict[str, int]]:
    """The rows under the header, and where each of the store's names is in them."""
    taken = {*map(plain_name, columns.values())}
    sought = {name: name for name in names if name not in taken} | columns
    rows = table.head[:10]
    scores = [len({*map(plain_name, row)} & {*map(plain_name, sought.values())}) for row in rows]
    top = int(np.argmax(scores))
    heading, places = rows[top], {}
    for name, column in sought.items():
        found = [at for at, cell in enumerate(heading) if cell == column] or [
            at for at, cell in enumerate(heading) if plain_name(cell) == plain_name(column)
        ]
        if len(found) > 1:
            raise table.fault(top, f"two columns are named {column!r}. Rename one.")
        if found:
            places[name] = found[0]
        elif name in columns:
            raise unknown("column", column, filter(None, heading))
    if not places.keys() & VALUES or top + 1 == len(table):
        raise InputError(
            f"{table.path} has no rows of {', '.join(VALUES[:4])} or the like. Say which of its "
            f"columns is which, as in --column energy=E. "
            f"It has: {', '.join(filter(None, heading))}."
        )
    body, width = table[top + 1 :], len(heading)
    if (longer := body.widths > width).any():
        raise body.fault(longer.argmax(), "this row has more cells than the header. Mend it.")
    if body.widths[-1] < width and np.sum(body.widths < width) == 1 < len(body):
        raise body.fault(-1, "this row is short. If it was cut off, remove it.")
    return body, places


def _frame(body: Table, places: dict[str, int]) -> pl.DataFrame:
    frame = pl.DataFrame({name: _values(body, name, at) for name, at in places.items()})
    if "lambda_2_abs" in places or not {"lambda_2", "lambda_min"} <= {*places}:
        return frame
    second, least = pl.col("lambda_2"), pl.col("lambda_min")
    return frame.with_columns(lambda_2_abs=(second - least + (second + least).abs()) / 2)


def _values(body: Table, name: str, at: int) -> pl.Series:
    cells = body.text(body.column(at))
    if (unknowns := cells == "NA").any():  # as R writes a missing value
        cells = cells.set(unknowns.fill_null(False), None)
    if name == "model":
        return cells.str.to_lowercase()
    numbers = as_numbers(cells)
    bad = ~np.isfinite(numbers)
    if name in (*VALUES, "gamma") and cells.has_nulls():
        bad &= cells.is_not_null().to_numpy()
    if name in ("energy", "edges"):
        bad |= numbers < 0
    if name == "edges":
        bad |= (numbers > 1e18) | (np.nan_to_num(numbers) % 1 != 0)
    if bad.any():
        row = int(bad.argmax())
        raise body.fault(
            row,
            f"{body.word(body.column(at)[row])!r} is no value of {name}. "
            "Write it like 1234.5, or remove the row.",
        )
    return pl.Series(numbers, nan_to_null=True)
