"""Bring in per-graph results that were computed elsewhere."""

import json
import os
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingest.importing.repeats import source_of, unseen
from ingest.models import MODELS, Model
from ingest.models.axes import AXES
from ingest.readers.source import Source
from ingest.readers.tables.cells import Table, as_numbers, plain_name
from ingest.readers.tables.files import read_table
from ingest.readers.tables.text import without_comments
from store.commit import commit_records, commit_rows
from store.errors import InputError, unknown
from store.files import as_table
from store.layout import DEFAULT_PATH, Store, StorePath
from store.ledger import Ledger
from store.schema import RUNS
from store.tables import create

POINT = ("model", "n", "k", "gamma", "q", "k_aa", *AXES)
VALUES = (
    *("energy", "edges", "lambda_1", "lambda_2", "lambda_min", "lambda_2_abs"),
    *("modularity_lambda", "ds_correlation", "modularity_overlap", "bethe_hessian_overlap"),
)
MEASURE = "imported"
MOST_POINTS = 10_000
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
    for name in (*columns, *constants):
        if name not in (valid := POINT if name in constants else (*POINT, *VALUES)):
            raise unknown("name", name, valid)
    body, places = _find_columns(read_table(Source.at(Path(path).expanduser())), columns)
    frame = pl.DataFrame({name: _values(body, name, at) for name, at in places.items()})
    if both := [name for name in constants if name in places]:
        raise InputError(f"{both[0]} is both a column of {path} and a constant. Give it once.")
    if "lambda_2_abs" not in places and {"lambda_2", "lambda_min"} <= {*places}:
        second, least = pl.col("lambda_2"), pl.col("lambda_min")
        frame = frame.with_columns(lambda_2_abs=(second - least + (second + least).abs()) / 2)
    frame = _with_points(frame.with_row_index("row"), body, constants)

    frame = frame.with_columns(realization=pl.int_range(pl.len()).over("curve", "delta"))
    ledger, run = Ledger(target), uuid.uuid4().hex[:16]
    source = source_of(body)
    frame = unseen(ledger, source, frame, [name for name in VALUES if name in frame], overlaps)
    frame = frame.with_columns(measure=pl.lit(MEASURE), source=pl.lit(source), run=pl.lit(run))
    create(target)
    parts = frame.sort("curve", "delta", "realization").iter_slices(ROWS_A_COMMIT)
    with ThreadPoolExecutor(2) as threads:
        added = sum(threads.map(lambda part: len(commit_rows(ledger, part.to_arrow())), parts))
    if added:
        command = f"import {path} as {source}, with {json.dumps(columns | constants, default=str)}"
        record = {"run": run, "status": "finished", "command": command, "graphs": added}
        record["started"] = datetime.now(UTC).replace(tzinfo=None)
        commit_records(target, "runs", as_table([record], RUNS))
    return added


def _find_columns(table: Table, columns: dict[str, str]) -> tuple[Table, dict[str, int]]:
    """The rows under the header, and where each of the store's names is in them."""
    table, taken = without_comments(table), {*map(plain_name, columns.values())}
    sought = {name: name for name in (*POINT, *VALUES) if name not in taken} | columns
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


def _values(body: Table, name: str, at: int) -> pl.Series:
    cells = body.text(body.column(at)).replace("NA", None)  # as R writes a missing value
    if name == "model":
        return cells.str.to_lowercase()
    numbers = as_numbers(cells)
    bad = ~np.isfinite(numbers) & (
        cells.is_not_null().to_numpy() | (name in POINT and name != "gamma")
    )
    if name in ("energy", "edges"):
        bad |= (
            (numbers < 0)
            | ((numbers > 1e18) & (name == "edges"))
            | ((np.nan_to_num(numbers) % 1 != 0) & (name == "edges"))
        )
    if bad.any():
        row = int(bad.argmax())
        raise body.fault(
            row,
            f"{body.word(body.column(at)[row])!r} is no value of {name}. "
            "Write it like 1234.5, or remove the row.",
        )
    return pl.Series(numbers).fill_nan(None)


def _with_points(frame: pl.DataFrame, body: Table, constants: dict[str, Any]) -> pl.DataFrame:
    names = [name for name in POINT if name in frame.columns]
    frame = frame.with_columns(point=pl.col("row").min().over(names or pl.lit(0)))
    firsts = frame.filter(pl.col("row") == pl.col("point"))
    if len(firsts) > MOST_POINTS:
        raise InputError(
            f"{body.path} has {len(firsts):,} different points, and the limit is {MOST_POINTS:,}. "
            "Its k and delta must be the model's parameters, not each graph's own values."
        )
    described = []
    for row in firsts.select("row", *names).to_dicts():
        given = {key: value for key, value in row.items() if value is not None} | constants
        try:
            described.append(_point(given).columns | {"point": row["row"]})
        except InputError as error:
            raise body.fault(row["row"], str(error)) from None
    points = pl.DataFrame(described, infer_schema_length=None).cast({"point": frame["point"].dtype})
    return frame.drop(*names, "row").join(points, "point", maintain_order="left").drop("point")


def _point(given: dict[str, Any]) -> Model:
    try:
        # Twelve digits undo the binary rounding in values such as 0.30000000000000004.
        value = {key: Decimal(f"{float(given[key]):.12g}") for key in POINT[1:] if key in given}
    except ValueError as error:
        raise InputError(f"A constant is not a number: {error}.") from None
    if "k_aa" in value and "k_ab" in value:
        value.setdefault("k", (value["k_aa"] + value["k_ab"]) / 2)
    if "c_in" in value and "c_out" in value:
        value.setdefault("k", value["c_in"] + value["c_out"])
    axes, name = [axis for axis in AXES if axis in value], given.get("model")
    if name is not None and (name := str(name).lower()) not in MODELS:
        raise unknown("model", name, MODELS)
    needed = MODELS[name].required() if name else ["model"]
    needed = [key for key in needed if key != "delta" or not axes]
    if missing := [key for key in needed if key not in given and key not in value]:
        example = next(iter(MODELS)) if missing[0] == "model" else "VALUE"
        raise InputError(
            f"nothing gives {missing[0]}. Add --set {missing[0]}={example}, "
            f"or --column {missing[0]}=NAME."
        )
    model = MODELS[str(name)]
    own = {key: float(x) for key, x in value.items() if key in model.parameters()}
    deltas = [model.delta_from(axis, value["k"], value[axis]) for axis in axes]
    if "k_aa" in value:
        deltas.append(model.delta_from("k_ab", value["k"], 2 * value["k"] - value["k_aa"]))
    if max(deltas) - min(deltas) > 1e-9 * own["k"] or own.get("q", 2) != value.get("q", 2):
        listed = ", ".join(f"{key} = {x}" for key, x in value.items())
        raise InputError(f"{listed} contradict each other for {name}. Mend or rename a column.")
    return model(**own | {"delta": deltas[0]})  # type: ignore[arg-type]
