"""A sweep: points of one curve, what to measure there, and when to stop."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compute.planning import cost
from compute.solvers.energy import ROW_RTOL
from compute.studies import values
from compute.studies.points import Curve, Settings, curves
from compute.summaries.controls import has_controls
from compute.summaries.extra import Extra
from compute.summaries.measures import (
    DEGREES,
    DETECTION,
    EIGENVECTORS,
    ENERGY,
    EXTREMES,
    USUAL_METHODS,
    Measure,
    default_measure,
    measure_named,
)
from compute.summaries.overlaps import MOST_GROUPS
from compute.summaries.score import Score
from compute.summaries.statistic import Statistic
from ingest.models import Model
from ingest.models.custom import Custom
from store.errors import InputError, UserError

DEFAULT_REALIZATIONS = 100
MAX_ROWS = 10**12
GOALS = ("realizations", "add", "target_se")
# The other keys are the model's.
KEYS = ("measure", *GOALS, "seed", "keep_spectrum", "statistics", "methods", "draw")


@dataclass(frozen=True)
class Sweep:
    """`amount` is the value of the `goal` key. The goal "stored" adds no rows."""

    points: tuple[Model, ...]
    measure: Measure
    goal: str
    amount: float
    seed: int | None
    statistics: tuple[Statistic, ...] = ()
    methods: tuple[Score, ...] = ()
    is_drawn: bool = False

    @property
    def curve(self) -> str:
        return self.points[0].curve

    def counts(self, measure: str) -> bool:
        """Whether rows of this measure count toward its goal. Any row has all that the lightest
        measure gives, and a null with an energy has its extremes too.
        """
        lightest = EXTREMES if self.points[0].of_network else DEGREES
        return self.measure is lightest or measure == self.measure.name

    @property
    def extras(self) -> tuple[Extra, ...]:
        return *self.statistics, *self.methods

    @property
    def baselines(self) -> list[Model]:
        """The point that differences are measured from, if this sweep gives any."""
        needed = self.measure.has_energy or (self.statistics and self.goal != "stored")
        if not needed or (baseline := self.points[0].baseline) is None:
            return []
        return [next((point for point in self.points if point == baseline), baseline)]


def sweeps(settings: Settings, folder: Path) -> list[Sweep]:
    """A sweep for each curve that the settings name. Files that they name are in `folder`."""
    seed = values.whole("seed", settings["seed"], 0) if "seed" in settings else None
    keep = values.switch("keep_spectrum", settings.get("keep_spectrum", False))
    goal, statistics = _goal(settings), statistics_of(settings.get("statistics", ()), folder)
    drawn = values.switch("draw", settings.get("draw", False))
    named, found = methods_of(settings.get("methods", ()), folder), []
    for points in curves({key: settings[key] for key in settings if key not in KEYS}, folder, KEYS):
        light = named and not keep and goal[0] != "target_se"
        measure = _measure(settings.get("measure", light and DEGREES.name), keep, points[0])
        methods = _methods(named, measure, points)
        timed = tuple(statistic.timed(points[0]) for statistic in statistics)
        sweep = Sweep(points, measure, *goal, seed, timed, methods, drawn)
        # The store may know the baseline of a user's model, which is checked once that is in.
        found.append(sweep if isinstance(points[0], Custom) else checked(sweep))
    return found


def _measure(name: object, keep_spectrum: bool, point: Model) -> Measure:
    measure = measure_named(str(name)) if name else default_measure(point)
    if measure.has_slope and not has_controls(point):
        raise InputError(
            f"{name} needs independent edges with known probabilities, which {point.name} lacks. "
            "Use energy."
        )
    if not keep_spectrum:
        return measure
    if name and not measure.has_energy:
        raise InputError(f"{name} finds no spectrum to keep. Use energy or precise.")
    return (measure if measure.has_energy else ENERGY).with_spectrum()


def _methods(named: tuple[Score, ...], measure: Measure, points: Curve) -> tuple[Score, ...]:
    if not named and measure not in (DETECTION, EIGENVECTORS):
        return ()
    point = max(points[0], points[-1], key=lambda each: each.groups)  # a baseline may have none
    if measure is EIGENVECTORS and point.groups != 2:
        raise InputError(f"eigenvectors is for two groups, which {point.curve} lacks. Use energy.")
    if not named and measure is DETECTION and 2 <= point.groups <= MOST_GROUPS:
        return tuple(map(Score, USUAL_METHODS))
    for method in named:
        method.require_fit(point)
    return named


def methods_of(given: Any, folder: Path) -> tuple[Score, ...]:
    """As for statistics. A text may also list several, with commas."""
    if isinstance(given, Mapping):
        return tuple(Score.of(function, name, folder) for name, function in given.items())
    listed = given if isinstance(given, list | tuple) else [given]
    parts = (part for x in listed for part in (x.split(",") if isinstance(x, str) else [x]))
    return tuple(dict.fromkeys(Score.of(part, None, folder) for part in parts))


def statistics_of(given: Any, folder: Path) -> list[Statistic]:
    """From a function or its name, a list of them, or a mapping from names to them."""
    if isinstance(given, Mapping):
        return [Statistic.of(function, name, folder) for name, function in given.items()]
    listed = given if isinstance(given, list | tuple) else [given]
    return [Statistic.of(function, None, folder) for function in listed]


def _goal(settings: Settings) -> tuple[str, float]:
    values.require_one_of(GOALS, settings)
    if "target_se" in settings:
        target = values.number("target_se", settings["target_se"])
        if target <= 0:
            raise InputError(f"target_se = {target} cannot be reached. Use a number above 0.")
        return "target_se", float(target)
    goal = "add" if "add" in settings else "realizations"
    return goal, values.whole(goal, settings.get(goal, DEFAULT_REALIZATIONS), 1, MAX_ROWS)


def checked(sweep: Sweep) -> Sweep:
    try:
        _ = [baseline.n for baseline in sweep.baselines if baseline not in sweep.points]
    except UserError as error:
        raise InputError(
            "Differences are taken from the baseline, and the model fails there. Give another with "
            f"--baseline, or use --measure extremes and no statistics.\n{error}"
        ) from None
    except InputError as error:
        raise InputError(
            f"ΔE needs a baseline at delta = 0, so change k or use --measure extremes. {error}"
        ) from None
    if sweep.goal == "target_se":
        _require_reachable(sweep)
    return sweep


def _require_reachable(sweep: Sweep) -> None:
    point, measure = sweep.points[0], sweep.measure
    if not measure.has_energy:
        raise InputError(
            f"target_se is for ΔE, which {measure.name} does not measure. Give realizations."
        )
    if not sweep.baselines:
        raise InputError(
            "target_se is for ΔE, which needs a baseline. Give --baseline, or --realizations."
        )
    least, cause = (
        cost.noise(point, measure) / math.sqrt(MAX_ROWS),
        f"{MAX_ROWS:.0e} graphs a point",
    )
    if not measure.is_dense(point):
        least = 2 * ROW_RTOL * point.n * math.sqrt(point.mean_strength)
        cause = f"the estimated energies of graphs above n = {point.exact_nodes}"
    if sweep.amount < least:
        raise InputError(
            f"target_se = {sweep.amount:g} cannot be reached with {cause}. "
            f"Use more than {least:.2g}."
        )
