"""`--measure extremes` through the command, against its peers on the same cores."""

import math

import loky
import numpy as np
import typer

from benchmarks import command, sparse_baseline
from compute import machine
from ingest.models import MODELS, Model
from ingest.rows import point_on
from ingest.spelling import spell

# Each curve with its threshold. That of `powerlaw` has no formula, and is near the one given.
THRESHOLDS = {
    **{f"ppm n={n} k={k}": 2 * k**0.5 for n in (10**3, 10**4, 10**5) for k in (5, 50)},
    "sbm n=10000 k=10 q=4": 12.6,
    "dcsbm n=10000 k=10 gamma=2.5": 3.8,
    **{f"regular n={n} k=64": 32 for n in (2048, 16384)},
    **{f"powerlaw n={n} k=64 gamma=2.2": 16 for n in (2048, 16384)},
}


def points(curve: str) -> list[Model]:
    """With no groups, at the threshold, and at three times it or the end of the curve."""
    origin = point_on(curve, 0)
    end = 2 * origin.k if origin.name == "ppm" else math.inf
    return [origin, *(point_on(curve, min(round(x * THRESHOLDS[curve], 1), end)) for x in (1, 3))]


def options(point: Model) -> str:
    name, *settings = point.curve.split()
    given = " ".join(f"--{each}" for each in settings)
    return f"{name} {given} --delta {spell(point.delta)} --measure extremes"


def compare(point: Model, pool: loky.ProcessPoolExecutor, workers: int, seconds: float) -> float:
    def peer(name: str, length: float) -> float:
        runs = [pool.submit(sparse_baseline.rate, point, name, length, i) for i in range(workers)]
        return sum(run.result() for run in runs)

    theirs = peer("numpy", seconds)
    rows = max(math.ceil(8 * theirs * seconds / workers), 5) * workers
    timing = command.net_of_start_up(options(point), rows, workers)
    ours = timing.graphs / timing.seconds
    line = f"{point.curve:<32}{point.delta:5g}{ours:9.2f} a second, baseline {theirs:7.2f}"
    line += f", {ours / theirs:4.1f}×"
    if point.name == "ppm" and point.delta == 0:
        line += f", igraph and default eigsh {ours / peer('igraph', seconds / 2):4.1f}×"
    print(line, flush=True)
    return ours / theirs


def main(seconds: float = 2.5, largest: int = 10**7) -> None:
    """--seconds is the length of each baseline run, and --largest the last size to time."""
    workers = machine.usable_cores()
    with loky.ProcessPoolExecutor(workers, env=machine.ONE_THREAD) as pool:
        ratios = [
            compare(point, pool, workers, seconds)
            for curve in THRESHOLDS
            for point in points(curve)
        ]
    print(f"least {min(ratios):.1f}×, geometric mean {np.exp(np.mean(np.log(ratios))):.1f}×")
    for n, k in ((10**6, 10), (10**6, 5), (10**7, 5)):
        if n <= largest:
            timing = command.run(f"{options(MODELS['ppm'](n, k, 4))} --realizations 1")
            print(
                f"n={n} k={k}: {timing.seconds:.0f} s, {max(timing.memory) / 1e6:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
