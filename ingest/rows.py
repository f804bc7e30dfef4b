"""Rebuild the graph behind a stored row."""

from collections.abc import Mapping
from typing import Any

from ingest.functions.claims import CLAIMABLE, WITNESSES, Row, claims, reproduces
from ingest.functions.user import KNOWN, Given, UserFunction
from ingest.graph import Graph
from ingest.models import MODELS, Model
from ingest.models.custom import Custom
from ingest.models.nulls import Null, Observed
from ingest.network import Network
from ingest.spelling import read_curve
from store.commit import find_record
from store.curves import read_settings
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
    point = point_on(row["curve"], float(row["delta"]), store, row)
    return point.realize(row["measure"], int(row["seed"]), int(row["realization"]))


def can_replay(curve: str, store: StorePath) -> bool:
    """False for a user's model whose function this process has not been given."""
    try:
        if "code" in read_settings(curve)[1]:
            point_on(curve, 0, store)
    except FunctionNeededError:
        return False
    return True


def point_on(
    curve: str, delta: float, store: StorePath = DEFAULT_PATH, row: Row | None = None
) -> Model:
    """The model that a row's `curve` and `delta` name. The row can vouch for a user's function."""

    def record(table: str, column: str, value: str) -> Any:
        if (found := find_record(Store.open(store), table, column, value)) is None:
            raise InputError(
                f"The {table} of {store} lack {value}, which {curve} needs. "
                "Name the store that the row came from."
            )
        return found

    name, given = read_curve(curve, lambda id: record("parameters", "id", id)["value"][0].as_py())
    if name in MODELS and "code" not in given:
        return MODELS[name](**given, delta=delta)
    if name == Observed.name:
        return Observed(Network.from_record(record("networks", "id", given["id"])))
    if name == Null.name:
        network = Network.from_record(record("networks", "structure", given["structure"]))
        return Null(network, given["kind"])
    if "code" not in given:
        raise unknown("model", name, MODELS)
    code, axis = given.pop("code"), given.pop("axis", "delta") or None
    if code in KNOWN:
        return Custom(KNOWN[code], given, axis, delta).known_as(name, code)
    for function in KNOWN.values() if CLAIMABLE.fullmatch(code) else ():
        point = Custom(function, given, axis, delta).known_as(name, code)
        if function.name == name and (
            reproduces(point, row)
            if row is not None and row.keys() >= {*WITNESSES}
            else _claims(function, point, Store.at(store))
        ):
            return point
    raise FunctionNeededError(
        f"The rows of {curve} came from your function {name}, and a store never runs code. "
        "Pass that function as the model, just as it was then, and name the rows' store."
    )


_CLAIMED: set[tuple[str, str]] = set()  # a function's code, and a curve that it has reproduced


def _claims(function: UserFunction, point: Custom, store: Store) -> bool:
    if (function.code, point.curve) not in _CLAIMED and claims(point, store):
        _CLAIMED.add((function.code, point.curve))
    return (function.code, point.curve) in _CLAIMED
