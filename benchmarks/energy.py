"""Stochastic energy: its time to a true error beside imate's, its coverage, and a million nodes.

A setting reaches an error if its root mean square error does. imate gets every core.
"""

import math
from pathlib import Path

import numpy as np
import typer
from scipy import sparse

import compute
import ingest
from benchmarks import timing
from compute import machine
from ingest.models.ppm import PlantedPartition

FILES = (
    *("karate.gml", "polblogs.gml", "netscience.gml", "CA-GrQc.txt", "email-Eu-core.txt"),
    *("out.moreno_train_train", "soc-wiki-Vote.mtx", "USAir97.net", "dolphins.graphml"),
    *("LesMiserables.gexf", "asoiaf-book1-edges.csv", "network.dat", "campnet.csv"),
)
MILLION = """
import compute
from ingest.models.ppm import PlantedPartition
graph = PlantedPartition(10**6, 10, 4).realize("energy", 0, 0)
compute.graph_energy(graph, rtol=1e-3)
"""


def ours(matrix: sparse.csr_array, truth: float, target: float, seeds: int) -> float:
    """The mean time at the loosest rtol that reaches the target."""
    for rtol in target * np.array([2.5, 2, 1.6, 1.3, 1]):
        found = []
        seconds = timing.best(
            lambda rtol=rtol, found=found: found.extend(
                compute.graph_energy(matrix, rtol, "stochastic", seed).value
                for seed in range(seeds)
            ),
            1e-9,
        )
        if np.sqrt(np.mean((np.array(found) / truth - 1) ** 2)) <= target:
            return seconds / seeds
    raise RuntimeError("an rtol did not reach its own error")


def theirs(matrix: sparse.csr_array, truth: float, target: float, probes: int) -> tuple[float, str]:
    """The cheapest degree, and the probes that it needs, from each degree's bias, spread and pace.

    The bias is taken against the highest degree on the same probes, which flatters imate.
    """
    import imate

    trials = {}
    for degree in (20, 40, 80, 160, 320):
        options = {"min_num_samples": probes, "max_num_samples": probes, "lanczos_degree": degree}
        _, info = imate.trace(
            sparse.csr_matrix(matrix),
            gram=True,
            p=0.5,
            method="slq",
            seed=1,
            return_info=True,
            num_threads=machine.usable_cores(),
            outlier_significance_level=1e-12,
            **options,
        )
        samples = np.ravel(info["convergence"]["samples"]) / truth
        trials[degree] = samples.mean(), samples.std(ddof=1), info["time"]["alg_wall_time"] / probes
    costs = []
    for degree, (mean, spread, seconds) in trials.items():
        if (room := target**2 - (mean - trials[320][0]) ** 2) > 0:
            needed = math.ceil(spread**2 / room)
            costs.append((needed * seconds, f"degree {degree}, {needed} probes"))
    return min(costs)


def compare(name: str, matrix: sparse.csr_array, truth: float, target: float, runs: int) -> None:
    seconds, setting = theirs(matrix, truth, target, 16 if matrix.shape[0] > 50_000 else 96)
    timing.show(
        f"{name} to {target:.2%}", ours(matrix, truth, target, runs), "imate", seconds, setting
    )


def main(folder: Path | None = None, repeats: int = 100, peer: bool = True) -> None:
    """Coverage is measured on the FILES in --folder, and the largest is raced against imate."""
    graphs = {name: ingest.read_network(folder / name).adjacency for name in FILES if folder}
    truths = {
        name: compute.graph_energy(matrix, method="exact").value for name, matrix in graphs.items()
    }
    seeds = np.arange(repeats * len(graphs)).reshape(len(graphs), repeats)
    for (name, matrix), own in zip(graphs.items(), seeds, strict=True) if repeats else ():
        found = [compute.graph_energy(matrix, 0.002, "stochastic", seed) for seed in own]
        held = np.mean([abs(each.value - truths[name]) <= each.error for each in found])
        widest = max(each.error / each.value for each in found)
        print(f"{name:<30} covers {held:.1%}, error at most {widest:.4%}", flush=True)
    if not peer:
        return

    factors = [
        PlantedPartition(316, 3.2, 0).realize("energy", 0, each).adjacency for each in (0, 1)
    ]
    compute.graph_energy(factors[0], 0.1, "stochastic")  # compiles
    if graphs:
        name = max(graphs, key=lambda name: graphs[name].shape[0])
        compare(name, graphs[name], truths[name], 0.002, 60)
    truth = math.prod(compute.graph_energy(factor).value for factor in factors)
    compare("Kronecker, n = 99,856", sparse.csr_array(sparse.kron(*factors)), truth, 0.0005, 8)
    seconds, gigabytes = timing.python("-c", MILLION)
    print(
        f"n = 10⁶, k = 10 to 0.1%, with start-up and sampling: {seconds:.1f} s, {gigabytes:.2f} GB"
    )


if __name__ == "__main__":
    typer.run(main)
