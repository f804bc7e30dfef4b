"""Rebuild the graph behind a stored row."""

from collections.abc import Mapping
from typing import Any

from ingest.graph import Graph
from ingest.models import point_on
from store.errors import InputError
from store.layout import DEFAULT_PATH, StorePath
from store.schema import SAMPLED

KEY = ("curve", "delta", "measure", "seed", "realization")


def replay(row: Mapping[str, Any], store: StorePath = DEFAULT_PATH) -> Graph:
    """The graph of one row of `realizations`.

    A built-in model's graph follows from the row's key alone, so `store` is not read for it.
    """
    if not isinstance(row, Mapping):
        raise InputError("replay takes one row with its column names: frame.row(0, named=True).")
    if row.get("source", SAMPLED) != SAMPLED:
        raise InputError("This row was imported, so its graph cannot be rebuilt.")
    if missing := [name for name in KEY if row.get(name) is None]:
        raise InputError(
            f"The row lacks {', '.join(missing)}. Select {', '.join(KEY)} from realizations."
        )
    point = point_on(row["curve"], float(row["delta"]))
    return point.realize(row["measure"], int(row["seed"]), int(row["realization"]))
