"""The theory alone, with no sampling and no store."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from compute.cavity.theory import Theory
from compute.studies.points import Curve, curves
from ingest.models import MODELS
from ingest.models.limits import NoTheoryError
from store.errors import InputError, unknown

STAND_IN = 1_441_440  # nodes, with which a model checks its parameters. Any q up to 16 divides it
VALUES = (
    *("delta_energy", "slope", "energy_per_node", "lambda_2", "overlap"),
    *("outlier", "bulk_edge", "effective_threshold"),
)
COLUMNS = {
    **{"curve": pl.String, "model": pl.String, "n": pl.Int64, "k": pl.Float64, "delta": pl.Float64},
    **dict.fromkeys((*VALUES, *(f"{name}_error" for name in VALUES)), pl.Float64),
    "note": pl.String,
}


def predict(model: str, **options: Any) -> pl.DataFrame:
    """What the cavity method predicts, with a row for each point. See docs/methods.md.

    `options` are the model's parameters, as for `run_study`. With no `n` the values are those at
    n = ∞. Where there is no theory or no limit they are null, and `note` says why.

    >>> predict("ppm", k=5, delta="0:8:2")["delta_energy"].round(4).to_list()
    [0.0, 0.0122, 0.0, -0.1296, -0.4498]
    """
    if (name := str(model).lower()) not in MODELS:
        raise unknown("model", model, MODELS)
    given = {key: value for key, value in options.items() if value is not None}
    if str(given.get("n")).lower() in ("inf", "∞"):
        del given["n"]
    has_n = any(key in given for key in MODELS[name].fixing_n)
    try:
        found = curves(given | {"model": name} | ({} if has_n else {"n": STAND_IN}), Path(), ())
    except InputError as error:
        raise InputError(str(error).replace(f"n = {STAND_IN}", "n = ∞")) from None
    with threadpool_limits(1):  # the matrices are small
        return pl.concat(_frame(curve, has_n) for curve in found)


def _frame(curve: Curve, has_n: bool) -> pl.DataFrame:
    first, deltas = curve[0], np.array([point.delta for point in curve])
    values: dict[str, Any] = {}
    try:
        if first.needs_n and not has_n:
            raise NoTheoryError("a power law's hubs grow with n, and have no limit. Give n")
        theory = Theory.of(first.local_limit(), first.n if has_n else math.inf)
        values = theory.energies(deltas) | theory.eigenvalues(deltas) | theory.overlaps(deltas)
        notes = [
            theory.why_missing({key: x[at] for key, x in values.items()})
            for at in range(len(curve))
        ]
    except NoTheoryError as error:
        notes = [f"There is no theory, since {error}."] * len(curve)
    values |= {"model": first.name, "k": first.k, "delta": deltas, "note": notes}
    values["n"] = first.n if has_n else None
    values["curve"] = first.curve if has_n else first.curve.replace(f" n={STAND_IN}", "")
    return pl.DataFrame({name: values.get(name) for name in COLUMNS}, COLUMNS).fill_nan(None)
