"""The LFR sampler against NetworKit's, on one core."""

import networkit
import numpy as np
import typer

from benchmarks import timing
from ingest.models.lfr import LFR


def with_networkit(point: LFR) -> networkit.generators.LFRGenerator:
    generator = networkit.generators.LFRGenerator(point.n)
    generator.generatePowerlawDegreeSequence(point.k, point.k_max, -point.gamma)
    generator.generatePowerlawCommunitySizeSequence(point.min_size, point.max_size, -point.beta)
    generator.setMu(point.delta)
    return generator.run()


def main(n: int = 100_000) -> None:
    networkit.setNumberOfThreads(1)
    networkit.setSeed(1, False)
    for point in (LFR(n, k, mu) for k in (5, 20) for mu in (0.1, 0.3, 0.7)):
        graph = point.sample(rng := np.random.default_rng(0))
        mixing = (1 - graph.ds.sum() / graph.strengths.sum()) / 2
        ours = timing.best(lambda: point.sample(rng))  # noqa: B023
        theirs = timing.best(lambda: with_networkit(point))  # noqa: B023
        note = f"mixing {mixing:.4f}, mean degree {graph.strengths.mean():.3f}"
        timing.show(f"lfr k={point.k:g} mu={point.delta}", ours, "NetworKit", theirs, note)


if __name__ == "__main__":
    typer.run(main)
