"""The bias from rounding and from the rule in y, against the bounds that the error bars count.

Each graph is measured twice: as a run would, and in float64 with a much finer rule. The level's
bias includes what rounding does to the controls. The rule's error on one graph is mostly noise of
mean zero, which the error bars hold already, so the slope's bias is known only within its own se.
A sharper test follows: along a whole curve, the slope's integral must meet the levels.
"""

import tempfile
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import loky
import numpy as np
import typer

import compute
import queries
from benchmarks.reference import resolvents
from benchmarks.regression import intercept
from compute.cavity import base, dense, loops
from compute.controls.rules import AnyRule, Rule
from compute.machine import ONE_THREAD
from compute.planning.accuracy import choose_accuracy
from compute.summaries.measures import PRECISE
from ingest.models.blocks import BlockModel
from ingest.models.ppm import PlantedPartition

REFERENCE_RULE = Rule(order=48, scale=1.0, tail=1.0)
CURVES = ((100, 2), (200, 5), (200, 20), (600, 5), (600, 50))
POSITIONS = (-1, -0.8, -0.4, 0, 0.4, 0.8, 0.98, 1)  # delta/2k: from k_aa = 0 to k_ab = 0


class Bias(NamedTuple):
    mean: float
    se: float
    bound: float  # stored with each row, and counted in the error bars
    error_bar: float  # the standard error that a run of these graphs reports

    def __str__(self) -> str:
        return f"{self.mean:+.1e} ± {self.se:.0e}, bound {self.bound:.0e}, bar {self.error_bar:.0e}"


def paired(point: BlockModel, graphs: int, sought_error: float) -> dict[str, Bias]:
    accuracy = choose_accuracy(point, sought_error)
    rows, doubles = [], []
    for realization in range(graphs):
        graph = point.realize("precise", 0, realization)
        rows.append(row := PRECISE.of(graph, point, accuracy))
        exact = accuracy.in_float64
        double = row if accuracy == exact else PRECISE.of(graph, point, exact)
        best = resolvents(point, graph, REFERENCE_RULE)
        doubles.append(double | {"energy_slope": best.slope})

    found = {}
    designs = [
        np.array([[1, *r["controls"][: graphs // 5]] for r in run]) for run in (rows, doubles)
    ]
    for name, column, bound in (
        ("level", "energy", rows[0]["energy_bias"]),
        ("slope", "energy_slope", rows[0]["slope_bias"]),
    ):
        values = np.array([[row[column] for row in run] for run in (rows, doubles)])
        fit = np.linalg.lstsq(designs[1], values[1])[0]
        ours, true = values - np.array(designs) @ fit
        mean, se = intercept(designs[1], ours - true)
        found[name] = Bias(mean, se, bound, float(np.hypot(intercept(designs[1], ours)[1], bound)))
    return found


def rule_error(point: BlockModel) -> float:
    """A run's rule's error over its bound, on the cavity theory's integrand, which has no noise."""
    accuracy, q = choose_accuracy(point, sought_error=1), len(point.group_sizes)
    x, degrees = point.delta / q, base.Degrees.of(point.k, None)

    def slope(rule: AnyRule) -> float:
        y, weights, _ = rule.nodes(point)
        nodes = y[y > 1e-5], weights[y > 1e-5]  # the theory is not solved any lower
        with (
            patch.object(loops, "heights", return_value=nodes),
            patch.object(dense, "heights", return_value=nodes),
        ):
            limit = (q - 1) * loops.expansion.__wrapped__(degrees, base.FINE).slope(x)
            below, above = dense.shift(point.n, point.k, x + np.array([-0.05, 0.05]), q)
        return (limit + (above - below) / 0.1) / q

    return abs(slope(accuracy.rule) - slope(Rule(24, 1.4, 0.8))) / accuracy.slope_bias


def mean_slope_bias(n: int, k: int, rows: int) -> None:
    """Levels owe nothing to the rule in y, so their gap to the integral is its summed bias."""
    text = """
        select
            delta,
            (delta_energy_integrated - energy + first(energy) over (order by delta)) / delta,
            sqrt(delta_energy_integrated_se ^ 2 + energy_se ^ 2 + baseline_se ^ 2) / delta
        from energy_slope join delta_energy using (curve, delta)
        order by delta desc
    """
    with tempfile.TemporaryDirectory() as store:
        deltas = np.arange(20) * k / 10
        settings = {"n": n, "k": k, "delta": deltas, "realizations": rows, "seed": 0}
        compute.run_study("ppm", store=store, quiet=True, **settings)
        last, bias, se = queries.sql(text, store).row(0)
    print(f"ppm n={n} k={k}, delta 0 to {last:g}: mean slope bias {bias:+.1e} ± {se:.0e}")


def main(graphs: int = 100, sought_error: float = 1.0) -> None:
    """A small --sought-error, such as 1e-4, checks the settings of a run that asks for more."""
    points = [
        PlantedPartition(n, k, round(2 * k * x, 6)) for (n, k), x in product(CURVES, POSITIONS)
    ]
    levels, scores = [], []
    with loky.ProcessPoolExecutor(env=ONE_THREAD) as pool:
        futures = [pool.submit(paired, point, graphs, sought_error) for point in points]
        for point, future in zip(points, futures, strict=True):
            level, slope = future.result().values()
            print(f"{point.curve:<15} {point.delta:<5g} level {level}  slope {slope}", flush=True)
            levels.append((abs(level.mean) / level.bound, abs(level.mean) / level.error_bar))
            scores.append(slope.mean / np.hypot(slope.se, slope.bound))
    print("Level: at most {:.2f} of its bound, {:.3f} of the error bar".format(*np.max(levels, 0)))
    print(f"Slope, over its se and bound together: rms {np.sqrt(np.mean(np.square(scores))):.2f}")
    for k in (20, 50):
        mean_slope_bias(300, k, 4 * graphs)


if __name__ == "__main__":
    typer.run(main)
