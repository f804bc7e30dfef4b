"""How many rows a target standard error calls for."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from compute.planning import cost
from compute.studies.sweep import MAX_ROWS, Sweep

# Stopping on an error bar from fewer rows than this favours bars that are too short.
PILOT_ROWS = 40
# On a fine grid each error bar rests on the slopes of several points, and so on all their rows.
FINE_GRID, SHARED_PILOT_ROWS = 10, 30
SETTLED_ROWS = 120  # until here each round unlocks more controls, so the error falls faster
SPARSE_PILOT_ROWS = 200  # where the graphs are forests, whose residuals are skewed

Estimate = Mapping[str, Any]  # a row of the view `delta_energy`, with its slope's error and rows


def pilot_rows(sweep: Sweep) -> int:
    """The rows of the first round."""
    point = sweep.points[0]
    if not 0 < point.k <= 1:
        shared = sweep.measure.has_slope and len(sweep.points) >= FINE_GRID and point.k >= 5
        return SHARED_PILOT_ROWS if shared else PILOT_ROWS
    # Where most graphs have no edge at all, it takes more of them to see the spread.
    return max(SPARSE_PILOT_ROWS, math.ceil(PILOT_ROWS / (point.n * point.k / 2)))


def rows_for_target(
    sweep: Sweep, rows: Mapping[float, int], estimates: Iterable[Estimate]
) -> Counter[float]:
    """How many rows of the sweep's measure each delta should have after the next round."""
    base = sweep.baselines[0].delta
    deltas = {base, *(point.delta for point in sweep.points)}
    pilot = pilot_rows(sweep)
    trusted = {
        each["delta"]: each
        for each in estimates
        if each["delta_energy_se"] is not None and each["realizations"] >= pilot
    }
    wanted: Counter[float] = Counter()
    for delta in deltas:
        if delta not in trusted or base not in trusted:
            wanted |= Counter({each: pilot for each in (delta, base) if each not in trusted})
        elif (excess := trusted[delta]["delta_energy_se"] / sweep.amount) > 1:
            if sweep.measure.has_slope and "slope" in trusted[delta]["estimator"]:
                low, high = sorted((base, delta))
                path = (each for each in deltas if low <= each <= high)
                shares = {each: _slope_spread(trusted.get(each, {})) for each in path}
                if not all(shares.values()):
                    shares = dict.fromkeys(shares, 1.0)
            else:  # every point leans on the baseline, so it deserves √points times the rows
                shares = {delta: 1.0, base: math.sqrt(len(deltas) - 1)}
            # Raise the points that lag, and leave those already ahead.
            level = min(rows.get(each, 0) / share for each, share in shares.items())
            growth = min(max(1.03 * excess**2, 1.1), 2 if level < SETTLED_ROWS else 8)
            for each, share in shares.items():
                wanted[each] = max(wanted[each], math.ceil(share * level * growth), pilot)
    return wanted


def _slope_spread(estimate: Estimate) -> float:
    """Of one graph. Rows in proportion to it give the integral its least error for their number."""
    return (estimate.get("slope_se") or 0) * math.sqrt(estimate.get("slope_realizations") or 0)


def forecast(sweep: Sweep) -> Sweep:
    """A target restated as the rows it will roughly take, for showing a plan."""
    if sweep.goal != "target_se":
        return sweep
    rows = (cost.noise(sweep.points[0], sweep.measure) / sweep.amount) ** 2
    amount = math.ceil(min(max(rows, pilot_rows(sweep)), MAX_ROWS))
    return replace(sweep, goal="realizations", amount=amount, seed=None)
