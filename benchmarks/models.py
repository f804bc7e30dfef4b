"""The block models' samplers and controls, and the cost of running a user's own function."""

import tempfile
import time

import igraph
import networkx as nx
import numpy as np
import typer

import compute
import queries
from benchmarks import timing
from ingest.rows import point_on

GAIN = "select (delta_energy_plain_se / delta_energy_se) ^ 2 from delta_energy where delta = 4"


def samplers(n: int) -> None:
    """igraph's nearest to dcsbm is Chung and Lu's model, which has the degrees but no groups."""
    rng, sbm = np.random.default_rng(0), point_on(f"sbm n={n} k=10 q=4", 8)
    dcsbm = point_on(f"dcsbm n={n} k=10 q=4 gamma=2.5", 8)
    probabilities, sizes, degrees = (
        sbm.probabilities[0].tolist(),
        sbm.group_sizes.tolist(),
        (10 * dcsbm.theta).tolist(),
    )
    for point, name, peer in (
        (sbm, "igraph SBM", lambda: igraph.Graph.SBM(probabilities, sizes)),
        (dcsbm, "igraph Chung_Lu", lambda: igraph.Graph.Chung_Lu(degrees, loops=False)),
    ):
        point.sample(rng)
        timing.show(
            point.curve, timing.best(lambda point=point: point.sample(rng)), name, timing.best(peer)
        )


def variance_saved(model: str, rows: int, **settings: object) -> None:
    with tempfile.TemporaryDirectory() as store:
        given = {"n": 1000, "k": 5, "delta": "0,4", "realizations": rows, "seed": 1} | settings
        (curve, *_) = compute.run_study(model, store=store, quiet=True, **given)["curve"]
        gain = queries.sql(GAIN, store).item()
    print(f"{curve}: the controls cut the variance of ΔE {gain:,.0f} times", flush=True)


def rewired(rng: np.random.Generator, n: int) -> nx.Graph:
    """With its summary, it takes about 10 ms."""
    return nx.watts_strogatz_graph(n, 10, 0.5, seed=rng)


def own_function(graphs: int) -> None:
    def run(rows: int) -> float:
        with tempfile.TemporaryDirectory() as store:
            start = time.perf_counter()
            compute.run_study(rewired, n=250, realizations=rows, workers=1, store=store, quiet=True)
            return time.perf_counter() - start

    def loop() -> None:
        for seed in range(graphs):
            compute.summarize(rewired(np.random.default_rng(seed), 250))

    start_up = min(run(1), run(1))
    compute.summarize(rewired(np.random.default_rng(0), 250))
    timing.show(
        "a user's model, a graph",
        (run(graphs + 1) - start_up) / graphs,
        "bare loop",
        timing.best(loop) / graphs,
    )


def main(rows: int = 125) -> None:
    for n in (10**3, 10**6):
        samplers(n)
    own_function(600)
    if rows:
        variance_saved("sbm", rows, q=4)
        variance_saved("sbm", rows, sizes="200,800")
        variance_saved("dcsbm", rows, gamma=2.2)


if __name__ == "__main__":
    typer.run(main)
