"""The points that some settings name: every combination of their values, curve by curve."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from inspect import Parameter
from pathlib import Path
from typing import Any

from compute.studies import values
from ingest.functions.user import UserFunction
from ingest.models import MODELS, Model, owners
from ingest.models.axes import AXES
from ingest.models.base import Planted
from ingest.models.custom import Custom
from ingest.models.lfr import LFR
from ingest.models.nulls import Null, Observed
from store.errors import InputError, unknown

Settings = Mapping[str, Any]
Curve = tuple[Model, ...]

KEYS = dict.fromkeys(name for model in MODELS.values() for name in model.options())


def curves(settings: Settings, folder: Path, other_keys: Iterable[str]) -> list[Curve]:
    given = dict(settings)
    if (model := given.pop("model", None)) is None:
        raise InputError(
            f'No model is given. Add a line such as model = "ppm". Valid: {", ".join(MODELS)}.'
        )
    if callable(model) or ":" in str(model):
        return _custom(UserFunction.of(model, folders=[folder]), given, other_keys)
    if (model := str(model).lower()) not in MODELS:
        raise unknown("model", model, MODELS)
    own = MODELS[model].options()
    if MODELS[model] is LFR and "baseline" in given:
        stated = float(values.number("baseline", given.pop("baseline")))
        found = curves(given | {"model": model}, folder, other_keys)
        return [tuple(replace(point, stated=stated) for point in each) for each in found]  # type: ignore[type-var]
    for key in given:
        if key in ("axis", "baseline"):
            raise InputError(
                f"{key} is for a model of your own. {model} runs along {MODELS[model].axes[0]}"
                f"{', from 0' if 'delta' in own else ''}. Leave it out."
            )
        if key not in KEYS:
            raise unknown("study key", key, dict.fromkeys(["model", *KEYS, *other_keys]))
        if key not in own and not (key in AXES and "delta" in own):
            *most, last = owners(key)
            others = " and ".join(filter(None, [", ".join(most), last]))
            raise InputError(
                f"{key} is a parameter of {others}, not of {model}, which takes {', '.join(own)}."
            )
    return _built_in(MODELS[model], given, folder)


def _built_in(model: type[Planted], settings: Settings, folder: Path) -> list[Curve]:
    choices = {
        key: values.of_kind(model.parameters()[key].kind, key, given, folder)
        for key, given in settings.items()
        if key not in ("k", *AXES, *model.axes)
    }
    result: list[Curve] = []
    count = 0
    for shape in _combinations(choices):
        implied = model.implied(shape)
        if any(axis in settings for axis in AXES):
            implied.pop("delta", None)
        shape = {key: value for key, value in implied.items() if key not in ("k", "delta")} | shape
        for key in model.required():
            if key not in ("k", "delta"):
                _require(model, shape, key)
        for k, deltas in _lines(implied | dict(settings), model).items():
            values.require_few_points(count := count + len(deltas))
            result.append(tuple(model(k=k, delta=delta, **shape) for delta in sorted(deltas)))
    return result


def _combinations(choices: dict[str, list[Any]]) -> list[dict[str, Any]]:
    values.require_few_points(math.prod(map(len, choices.values())))
    return [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]


def _require(model: type[Planted], settings: Settings, key: str) -> Any:
    if key not in settings:
        axis = model.axes[0]
        options = ", ".join(f"--{name.replace('delta', axis)}" for name in model.required())
        example = "0:8:2" if axis == "delta" else "0.1:0.8:0.1"
        raise InputError(
            f"No value is given for {key}. {model.name} needs {options}, as in --{axis} {example}."
        )
    return settings[key]


def _lines(settings: Settings, model: type[Planted]) -> dict[float, set[float]]:
    """The values of delta at each k."""
    if (both := "c_in" in settings and "c_out" in settings) and "k" in settings:
        raise InputError("c_in and c_out together fix k, their sum. Give two of the three.")
    values.require_one_of([axis for axis in AXES if not (both and axis == "c_out")], settings)
    axis = next((key for key in AXES if key in settings), model.axes[0])
    first = "c_out" if both else "k"
    firsts, steps = (values.numbers(key, _require(model, settings, key)) for key in (first, axis))
    values.require_few_points(len(firsts) * len(steps))
    lines = defaultdict(set)
    for value, step in itertools.product(firsts, steps):
        k = value + step if both else value
        lines[float(k)].add(model.delta_from(axis, k, step))
    return lines


def _custom(function: UserFunction, settings: Settings, other_keys: Iterable[str]) -> list[Curve]:
    name, given = function.name, dict(settings)
    # The views have theory under these names. They have none for lfr, and a code tells it apart.
    if name in (*MODELS, Observed.name, Null.name) and name != LFR.name:
        raise InputError(f"{name} is the name of a built-in model. Rename your function.")
    parameters = [*function.signature.parameters.values()][1:]
    named = {each.name: each for each in parameters if each.kind != Parameter.VAR_KEYWORD}
    if clashes := [key for key in named if key in (*other_keys, "model", "axis", "code", "store")]:
        raise InputError(f"{name}'s parameter {clashes[0]} is also an option of a run. Rename it.")
    axis, baseline = _axis_and_baseline(function, given, named)
    # A default is spelt out, so that giving it and leaving it out name one curve.
    defaults = {key: [p.default] for key, p in named.items() if values.is_plain(p.default)}
    for key in (*given, *filter(None, [axis])):
        if key not in named and len(named) == len(parameters):
            raise unknown(f"parameter of {name},", key, [*named, *other_keys])
    for key in (*named, *filter(None, [axis])):
        if key not in given | defaults and (key == axis or named[key].default is Parameter.empty):
            raise InputError(f"{name} needs a value for {key}. Give one, or a list or range.")

    choices = {key: values.plain(key, value) for key, value in (defaults | given).items()}
    deltas = sorted(map(float, values.numbers(axis, choices.pop(axis)))) if axis else [0]
    shapes = _combinations(choices)
    values.require_few_points(len(shapes) * len(deltas))
    result = [tuple(Custom(function, shape, axis, x, baseline) for x in deltas) for shape in shapes]
    result[0][-1].require_repeatable()
    return [*result]


def _axis_and_baseline(
    function: UserFunction, given: dict[str, Any], named: Mapping[str, Parameter]
) -> tuple[str | None, float | None]:
    """From the settings, out of which they are taken, or else from the function's attributes."""
    usual = function.stated.get("axis", "delta" if "delta" in (*named, *given) else None)
    axis = given.pop("axis", usual)
    baseline = function.stated.get("baseline") if axis == (usual or axis) else None
    if "baseline" not in named:
        baseline = given.pop("baseline", baseline)
    if baseline is None:
        return axis, None
    if not axis:
        raise InputError("A baseline is a value on an axis. Name that parameter, with --axis.")
    return axis, float(values.number("baseline", baseline)) + 0.0
