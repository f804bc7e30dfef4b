"""The command against the paper's method, in the same run and on the same cores."""

import math

import numpy as np
import typer

from benchmarks import baseline, command
from compute import machine
from compute.studies import values


def time_to_an_error(n: int, k: int, deltas: str, rows: int, workers: int, seconds: float) -> None:
    """Seconds × mean squared error of ΔE, which for plain means is the same at any run length.

    Our squared error is the reported one, bias bounds included, which `error_bars` checks.
    """
    grid = [float(delta) for delta in values.numbers("delta", deltas)]
    measured = [baseline.measure(n, k, delta, workers, seconds / 2) for delta in grid]
    rates, variances = np.transpose(measured)
    # The baseline gets its best share of graphs at each point, delta = 0 being used by all.
    uses = np.array([1.0, *[1 / (len(grid) - 1)] * (len(grid) - 1)])
    theirs = np.sqrt(uses * variances / rates).sum() ** 2

    options = f"ppm --n {n} --k {k} --delta {deltas} --backend cpu --workers {workers}"
    timing = command.net_of_start_up(options, rows, workers)
    error = timing.squared_error
    ours = timing.seconds / timing.graphs * rows * len(grid) * error
    print(
        f"time to an error, n={n} k={k} delta={deltas}: se {math.sqrt(error):.4f} in "
        f"{ours / error:.0f} s, baseline {theirs / error / 86400:.0f} days, {theirs / ours:,.0f}×"
    )


def graphs_a_second(n: int, k: int, workers: int, seconds: float) -> command.Timing:
    theirs, _ = baseline.measure(n, k, 0, workers, seconds)
    options = f"ppm --n {n} --k {k} --delta 0 --measure energy --backend cpu --workers {workers}"
    timing = command.net_of_start_up(options, int(5 * theirs * seconds), workers)
    ours = timing.graphs / timing.seconds
    print(
        f"graphs a second, n={n} k={k} workers={workers}: "
        f"{ours:.1f}, baseline {theirs:.1f}, {ours / theirs:.2f}×"
    )
    return timing


def main(seconds: float = 8, rows: int = 100) -> None:
    """--seconds is the length of each baseline run, and --rows the graphs a point on a curve."""
    workers = machine.usable_cores()
    print(machine.describe())
    time_to_an_error(1000, 5, "0:8:2", rows, workers, seconds)
    time_to_an_error(1000, 50, "0:16:2", rows, workers, seconds)
    for n in (500, 1000, 2000):
        for k in (5, 50):
            graphs_a_second(n, k, workers, seconds)

    one, two = (graphs_a_second(1000, 5, count, 2 * seconds) for count in (1, 2))
    print(f"two workers against one: {two.graphs / two.seconds * one.seconds / one.graphs:.2f}×")
    long = command.run(f"ppm --n 1000 --k 50 --delta 0 --backend cpu --realizations {8 * rows}")
    for name, timing in (("energy", two), ("precise", long)):
        quarters = [max(part) / 1e6 for part in np.array_split(timing.memory, 4)]
        print(f"MB a worker, n=1000 {name}, by quarter of the run: {np.round(quarters)}")


if __name__ == "__main__":
    typer.run(main)
