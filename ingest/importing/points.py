"""The points of a model that an imported file's rows belong to."""

from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from ingest.models import MODELS, Model
from ingest.models.axes import AXES
from ingest.readers.tables.cells import Table
from store.errors import InputError, unknown

POINT = ("model", "n", "k", "gamma", "q", "k_aa", *AXES)
MOST_POINTS = 10_000


def by_point(
    frame: pl.DataFrame, body: Table, constants: dict[str, Any]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The points' columns, and the rows in key order, each with its `point` and `realization`."""
    names = [name for name in POINT if name in frame.columns]
    found = frame.with_row_index("rows").group_by(names or pl.lit(0), maintain_order=True)
    given = found.agg("rows").with_columns(first=pl.col("rows").list.first())
    if len(given) > MOST_POINTS:
        raise InputError(
            f"{body.path} has {len(given):,} different points, and the limit is {MOST_POINTS:,}. "
            "Its k and delta must be the model's parameters, not each graph's own values."
        )
    described = []
    for row in given.select("first", *names).to_dicts():
        stated = {key: value for key, value in row.items() if value is not None} | constants
        try:
            described.append(_point(stated).columns)
        except InputError as error:
            raise body.fault(row["first"], str(error)) from None

    # One point can be written in several ways.
    points = (
        pl.DataFrame(described, infer_schema_length=None)
        .with_columns(given["rows"])
        .group_by("curve", "delta")
        .agg(pl.exclude("rows").first(), pl.col("rows").explode().sort())
        .sort("curve", "delta")
    )
    sizes = points["rows"].list.len().to_numpy().astype(int)
    rows = frame.select(pl.exclude(names).gather(points["rows"].explode())).with_columns(
        point=np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes),
        realization=np.arange(len(frame)) - np.repeat(np.cumsum(sizes) - sizes, sizes),
    )
    return points.drop("rows"), rows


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
