"""Turn a command line, keywords or a TOML file into checked sweeps."""

import itertools
import math
import os
import tomllib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from decimal import Decimal
from pathlib import Path
from typing import Any

from compute import cost, values
from compute.measures import DENSE_MEASURES, MEASURES, default_measure, has_controls
from ingest.models import MODELS, Model, model_named
from store.errors import InputError, unknown

STUDIES = Path(__file__).with_name("studies")
DEFAULT_REALIZATIONS = 100
MAX_ROWS = 10**12

# delta from k and each other way to give it
AXES: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "delta": lambda k, delta: delta,
    "k_ab": lambda k, k_ab: 2 * (k - k_ab),
    "c_in": lambda k, c_in: 4 * c_in - 2 * k,
    "c_out": lambda k, c_out: 2 * k - 4 * c_out,
}
SWITCHES = ("cutoff", "fixed_s")
GOALS = ("realizations", "add", "target_se")
KEYS = ("model", "n", "k", *AXES, "gamma", *SWITCHES, "measure", *GOALS, "seed")

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Sweep:
    """Points of one curve, and how far to take them: `amount` is the value of the `goal` key."""

    points: tuple[Model, ...]
    measure: str
    goal: str
    amount: float
    seed: int | None

    @property
    def curve(self) -> str:
        return self.points[0].curve

    @property
    def baselines(self) -> list[Model]:
        """The point that ΔE is measured from, if this sweep measures energy."""
        return [self.points[0].baseline] if self.measure in DENSE_MEASURES else []


def load(study: str | os.PathLike[str], overrides: Settings) -> list[Sweep]:
    """The sweeps of a model's name, a bundled study's name or a TOML file."""
    overrides = _known_keys({key: value for key, value in overrides.items() if value is not None})
    if study in MODELS:
        return _sweeps({**overrides, "model": study})
    shared = _read(study)
    shared.pop("description", None)
    tables = shared.pop("sweep", [{}])
    if isinstance(tables, dict):
        tables = [tables]
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError(f"In {study}, start each sweep with a line [[sweep]].")
    layers = [(_known_keys(shared), _known_keys(table), overrides) for table in tables]
    return [sweep for each in layers for sweep in _sweeps(_overlay(*each))]


def _read(study: str | os.PathLike[str]) -> dict[str, Any]:
    bundled = {path.stem: path for path in sorted(STUDIES.glob("*.toml"))}
    path = bundled.get(str(study), Path(study).expanduser())
    if not path.is_file():
        if path.suffix:
            raise InputError(f"There is no study file {path}. Check the path.")
        raise unknown("study", str(study), bundled)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text and ranges need quotes: delta = "0:8:2".'
        ) from None


def _known_keys(settings: Settings) -> dict[str, Any]:
    """Keys may be spelt as their options are: `target-se` for `target_se`."""
    renamed = {key.replace("-", "_"): value for key, value in settings.items()}
    for key in renamed:
        if key not in KEYS:
            raise unknown("study key", key, KEYS)
    for rivals in (AXES, GOALS):
        if len(given := [key for key in rivals if key in renamed]) > 1 and given != [
            "c_in",
            "c_out",
        ]:
            raise InputError(f"{' and '.join(given)} cannot be combined. Give one of them.")
    return renamed


def _overlay(*layers: Settings) -> dict[str, Any]:
    """Later layers win, and a key displaces its rivals."""
    result: dict[str, Any] = {}
    for layer in layers:
        for rivals in (AXES, GOALS):
            if any(key in layer for key in rivals):
                result = {key: value for key, value in result.items() if key not in rivals}
        result |= layer
    return result


def _sweeps(settings: Settings) -> list[Sweep]:
    if "model" not in settings:
        raise InputError(
            f'No model is given. Add a line such as model = "ppm". Valid: {", ".join(MODELS)}.'
        )
    model = model_named(str(settings["model"]))
    seed = values.whole("seed", settings["seed"], 0) if "seed" in settings else None
    goal, amount = _goal(settings)
    lines, shapes = _lines(settings), _shapes(model, settings)
    values.require_few_points(len(shapes) * sum(map(len, lines.values())))
    sweeps = []
    for shape, (k, deltas) in itertools.product(shapes, lines.items()):
        points = tuple(model(k=k, delta=delta, **shape) for delta in sorted(deltas))
        measure = str(settings.get("measure") or default_measure(points[0]))
        sweeps.append(_checked(Sweep(points, measure, goal, amount, seed)))
    return sweeps


def _numbers(settings: Settings, key: str) -> list[Decimal]:
    if key not in settings:
        raise InputError(
            f"No value is given for {key}. A sweep needs n, k and delta, and powerlaw also gamma, "
            "as in: ppm --n 1000 --k 5 --delta 0:8:2."
        )
    return values.numbers(key, settings[key])


def _lines(settings: Settings) -> dict[float, set[float]]:
    """The values of delta at each k."""
    if "c_in" in settings and "c_out" in settings:
        if "k" in settings:
            raise InputError("c_in and c_out together fix k, their sum. Give two of the three.")
        axis, firsts = "c_in", _numbers(settings, "c_out")
    else:
        axis = next((key for key in AXES if key in settings), "delta")
        firsts = _numbers(settings, "k")
    steps, lines = _numbers(settings, axis), defaultdict(set)
    values.require_few_points(len(firsts) * len(steps))
    for first, step in itertools.product(firsts, steps):
        k = first if "k" in settings else first + step
        lines[float(k)].add(float(AXES[axis](k, step)))
    return lines


def _shapes(model: type[Model], settings: Settings) -> list[dict[str, Any]]:
    """Every combination of the model's parameters other than k and delta."""
    own = {field.name: field for field in fields(model) if field.name not in ("k", "delta")}
    if foreign := [key for key in ("gamma", *SWITCHES) if key in settings and key not in own]:
        raise InputError(
            f"{foreign[0]} is a parameter of powerlaw, not of {model.name}. Leave it out."
        )
    choices: dict[str, list[Any]] = {}
    for key, field in own.items():
        if field.default is MISSING:
            given = _numbers(settings, key)
            choices[key] = [values.whole(key, x, 4) if key == "n" else float(x) for x in given]
        elif key in settings:
            if not isinstance(settings[key], bool):
                raise InputError(f"{key} = {settings[key]!r} is not a switch. Use true or false.")
            choices[key] = [settings[key]]
    values.require_few_points(math.prod(map(len, choices.values())))
    return [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]


def _checked(sweep: Sweep) -> Sweep:
    point, measure = sweep.points[0], sweep.measure
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    if measure == "precise" and not has_controls(point):
        raise InputError(f"precise needs independent edges, which {point.name} lacks. Use energy.")
    try:
        measures_energy = bool(sweep.baselines)
    except InputError as error:
        raise InputError(
            f"ΔE needs a baseline at delta = 0, so change k or use --measure extremes. {error}"
        ) from None
    if sweep.goal == "target_se":
        if not measures_energy:
            raise InputError(
                f"target_se is for ΔE, which {measure} does not measure. Give realizations."
            )
        if sweep.amount < (least := cost.noise(point, measure) / math.sqrt(MAX_ROWS)):
            raise InputError(
                f"target_se = {sweep.amount:g} cannot be reached with {MAX_ROWS:.0e} graphs a "
                f"point. Use more than {least:.0e}."
            )
    return sweep


def _goal(settings: Settings) -> tuple[str, float]:
    if "target_se" in settings:
        target = values.number("target_se", settings["target_se"])
        if target <= 0:
            raise InputError(f"target_se = {target} cannot be reached. Use a number above 0.")
        return "target_se", float(target)
    goal = "add" if "add" in settings else "realizations"
    return goal, values.whole(goal, settings.get(goal, DEFAULT_REALIZATIONS), 1, MAX_ROWS)
