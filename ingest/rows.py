"""Rebuild the graph behind a stored row."""

from collections.abc import Mapping
from typing import Any

from ingest.functions import KNOWN, Given, UserFunction
from ingest.graph import Graph
from ingest.models import MODELS, Model
from ingest.models.custom import Custom
from ingest.models.nulls import Null, Observed
from ingest.network import Network
from ingest.spelling import read_curve
from store.commit import find_record
from store.errors import InputError, unknown
from store.layout import DEFAULT_PATH, Store, StorePath
from store.schema import SAMPLED

KEY = ("curve", "delta", "measure", "seed", "realization")


class FunctionNeededError(InputError):
    """The row is from a user's model, whose function has not been given."""


def replay(
    row: Mapping[str, Any], store: StorePath = DEFAULT_PATH, model: Given | None = None
) -> Graph:
    """The graph of one row of `realizations`.

    `store` is read only for a network, its nulls, and a long list of parameters. A row from a model
    of your own needs its function as `model`, unless this process has already run it.
    """
    if not isinstance(row, Mapping):
        raise InputError("replay takes one row with its column names: frame.row(0, named=True).")
    if row.get("source", SAMPLED) != SAMPLED:
        raise InputError("This row was imported, so its graph cannot be rebuilt.")
    if missing := [name for name in KEY if row.get(name) is None]:
        raise InputError(
            f"The row lacks {', '.join(missing)}. Select {', '.join(KEY)} from realizations."
        )
    if model is not None:
        UserFunction.of(model)
    point = point_on(row["curve"], float(row["delta"]), store)
    return point.realize(row["measure"], int(row["seed"]), int(row["realization"]))


def point_on(curve: str, delta: float, store: StorePath = DEFAULT_PATH) -> Model:
    """The model that a row's `curve` and `delta` name."""

    def record(table: str, column: str, value: str) -> Any:
        if (found := find_record(Store.open(store), table, column, value)) is None:
            raise InputError(
                f"The {table} of {store} lack {value}, which {curve} needs. "
                "Name the store that the row came from."
            )
        return found

    name, given = read_curve(curve, lambda id: record("parameters", "id", id)["value"][0].as_py())
    if name in MODELS:
        return MODELS[name](**given, delta=delta)
    if name == Observed.name:
        return Observed(Network.from_record(record("networks", "id", given["id"])))
    if name == Null.name:
        network = Network.from_record(record("networks", "structure", given["structure"]))
        return Null(network, given["kind"])
    if "code" not in given:
        raise unknown("model", name, MODELS)
    if (function := KNOWN.get(given.pop("code"))) is None:
        raise FunctionNeededError(
            f"The rows of {curve} came from your function {name}, and a store never runs code. "
            "Pass that function as the model, just as it was then and on the same Python version."
        )
    axis = given.pop("axis", "delta")
    point = Custom(function, given, axis or None, delta)
    point.name = name
    return point
