"""Turn a command line, keywords or a TOML file into checked sweeps."""

import itertools
import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compute import cost, values
from compute.measures import MEASURES
from ingest.models import MODELS, model_named
from ingest.models.ppm import PlantedPartition
from store.errors import InputError, unknown

STUDIES = Path(__file__).with_name("studies")
DEFAULT_MEASURE = "precise"
DEFAULT_REALIZATIONS = 100
MAX_ROWS = 10**12

AXES = ("delta", "k_ab")
GOALS = ("realizations", "add", "target_se")
KEYS = ("model", "n", "k", *AXES, "measure", *GOALS, "seed")

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Sweep:
    """Points of one curve, and how far to take them: `amount` is the value of the `goal` key."""

    points: tuple[PlantedPartition, ...]
    measure: str
    goal: str
    amount: float
    seed: int | None

    @property
    def baseline(self) -> PlantedPartition:
        return self.points[0].baseline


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
        if len(given := [key for key in rivals if key in renamed]) > 1:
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
    axis = "k_ab" if "k_ab" in settings else "delta"
    if missing := [key for key in ("model", "n", "k", axis) if key not in settings]:
        raise InputError(
            f"No value is given for {', '.join(missing)}. A sweep needs a model, n, k, and "
            "delta or k_ab, as in: ppm --n 1000 --k 5 --delta 0:8:2."
        )
    model = model_named(str(settings["model"]))
    measure = str(settings.get("measure", DEFAULT_MEASURE))
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    seed = values.whole("seed", settings["seed"], 0) if "seed" in settings else None
    goal, amount = _goal(settings)

    sizes, degrees, steps = (values.numbers(key, settings[key]) for key in ("n", "k", axis))
    if (count := math.prod(map(len, (sizes, degrees, steps)))) > values.MAX_POINTS:
        raise InputError(
            f"The sweep has {count:,} points, and the limit is {values.MAX_POINTS:,}. Split it."
        )
    sweeps = []
    for n, k in itertools.product(sizes, degrees):
        deltas = {float(2 * (k - step) if axis == "k_ab" else step) for step in steps}
        points = tuple(model(values.whole("n", n, 4), float(k), each) for each in sorted(deltas))
        least = cost.noise(points[0], measure) / math.sqrt(MAX_ROWS)
        if goal == "target_se" and amount < least:
            raise InputError(
                f"target_se = {amount:g} cannot be reached with {MAX_ROWS:.0e} graphs a point. "
                f"Use more than {least:.0e}."
            )
        sweeps.append(Sweep(points, measure, goal, amount, seed))
    return sweeps


def _goal(settings: Settings) -> tuple[str, float]:
    if "target_se" in settings:
        target = values.number("target_se", settings["target_se"])
        if target <= 0:
            raise InputError(f"target_se = {target} cannot be reached. Use a number above 0.")
        return "target_se", float(target)
    goal = "add" if "add" in settings else "realizations"
    return goal, values.whole(goal, settings.get(goal, DEFAULT_REALIZATIONS), 1, MAX_ROWS)
