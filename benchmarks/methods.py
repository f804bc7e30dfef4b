"""The detection methods against SciPy and graph-tool, and belief propagation against its theory."""

import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import typer
from scipy.sparse import block_array, diags_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigs, eigsh
from threadpoolctl import threadpool_limits

import compute
import queries
from benchmarks import timing, with_graph_tool
from compute.detection import METHODS, belief_propagation
from compute.detection.belief_propagation import Truth
from compute.detection.blocks import Blocks
from compute.detection.embedding import k_means
from compute.detection.scoring import Labelled
from ingest.graph import Graph
from ingest.models import MODELS, Model

SBM = MODELS["sbm"]
# k, delta and q: near each method's own threshold, and far above it.
CASES = (5, 5, 2), (5, 7, 2), (5, 9.5, 2), (20, 10.5, 2), (20, 30, 2), (10, 13, 3), (20, 200, 16)
TOLERANCES = 1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 1e-4
EQUAL = 0.005  # in overlap

app = typer.Typer()


def hidden(point: Model) -> tuple[Graph, Labelled]:
    graph = point.realize("benchmark", 0, 0)
    order = np.random.default_rng(0).permutation(graph.n).astype(np.int32)
    return graph.renumbered(order), Labelled.of(graph, order)


def with_scipy(name: str, graph: Graph, q: int, tol: float) -> np.ndarray:
    """As a user would write it. It is told that the groups are assortative."""
    a, s, n = graph.adjacency, graph.strengths, graph.n
    top = partial(eigsh, which="LA", tol=tol, rng=0)
    if name == "adjacency":
        vectors = top(a, q)[1]
    elif name == "modularity":
        null = s / s.sum()
        matrix = LinearOperator(a.shape, lambda x: a @ x - null * (s @ x), dtype=float)
        vectors = np.column_stack([top(matrix, q - 1)[1], s / np.linalg.norm(s)])
    elif name == "laplacian":
        component = connected_components(a, directed=False)[1]
        scale = diags_array((component == np.bincount(component).argmax()) / np.sqrt(s + 1e-300))
        vectors = top(scale @ a @ scale, q)[1]
    elif name == "bethe_hessian":
        vectors = top(a - diags_array(s / np.sqrt(s @ s / s.sum() - 1)), q)[1]
    else:
        ihara = block_array([[a, diags_array(1 - s)], [eye_array(n), None]], format="csr")
        values, vectors = eigs(ihara, q, which="LR", tol=tol, rng=0)
        vectors = vectors[:n, np.argsort(values.real)].real
    if q == 2:
        return (vectors[:, 0] > 0).astype(int)
    return k_means(vectors.astype(np.float32), s > 0, np.random.default_rng(0))


def timed(method: Callable[..., np.ndarray]) -> tuple[np.ndarray, float]:
    def call() -> np.ndarray:
        return method(np.random.default_rng(0))

    return call(), timing.best(call, 0.3)


@app.command()
def spectral(n: int = 100_000) -> None:
    """SciPy gets the loosest tolerance at which its overlap is as good."""
    for k, delta, q in CASES:
        graph, truth = hidden(SBM(n, k, delta, q))
        for name in ("adjacency", "modularity", "laplacian", "non_backtracking", "bethe_hessian"):
            found, ours = timed(partial(METHODS[name], graph, q))
            if (overlap := truth.overlap(found)) < 0.1:
                continue  # where a method finds nothing, any quick guess equals it
            for tol in TOLERANCES:
                start, found = time.perf_counter(), with_scipy(name, graph, q, tol)
                theirs = time.perf_counter() - start
                if (other := truth.overlap(found)) > overlap - EQUAL:
                    break
            if theirs < 0.3:
                theirs = timing.best(partial(with_scipy, name, graph, q, tol), 0.3)
            note = f"overlaps {overlap:.3f} and {other:.3f}"
            timing.show(
                f"{name} k={k} delta={delta} q={q}", ours, f"SciPy, tol {tol:g}", theirs, note
            )


@app.command()
def messages(graph_tool: str) -> None:
    """Both are given the true parameters. GRAPH_TOOL is a Python that has it."""
    for delta in (5, 6):
        graph, truth = hidden(point := SBM(100_000, 5, delta))
        c = point.n * point.probabilities[0]
        given = Truth(Blocks.of(np.full(2, 0.5), c), np.ones(point.n))
        found, ours = timed(partial(belief_propagation.find, graph, 2, truth=given))
        other, theirs = with_graph_tool.fit(graph_tool, graph, "belief_propagation", c)
        note = f"overlaps {truth.overlap(found):.3f} and {truth.overlap(other):.3f}"
        timing.show(f"belief propagation, delta={delta}", ours, "graph-tool", theirs, note)


@app.command()
def theory(realizations: int = 60) -> None:
    """The mean overlap at n = 10⁵ less the best possible, at multiples of the threshold."""
    for k in (3, 5):
        deltas = [round(2 * k**0.5 * times, 2) for times in (1.1, 1.2, 1.4, 1.7)]
        options = {"n": 100_000, "k": k, "delta": deltas, "realizations": realizations, "seed": 1}
        with tempfile.TemporaryDirectory() as store:
            methods = ["belief_propagation", "learnt_belief_propagation"]
            rows = compute.run_study("ppm", methods=methods, store=store, quiet=True, **options)
        for row in rows.to_dicts():
            miss = f"{row['overlap'] - row['theory']:+.4f} ± {row['overlap_se']:.4f}"
            print(f"k={k} delta={row['delta']:<5} {row['method']:<26} {miss}", flush=True)


@app.command()
def largest(n: int = 10**7) -> None:
    """The whole command, for one graph. The memory is that of its largest process."""
    with tempfile.TemporaryDirectory() as store:
        options = f"ppm --n {n} --k 5 --delta 6 --method belief_propagation --realizations 1"
        cost = timing.python("-m", "compute.run", *options.split(), "--store", store)
        overlap = queries.sql("select overlap from detection", store).item()
    print(f"n={n}: {cost.seconds:.0f} s, {cost.gigabytes:.2f} GB, overlap {overlap:.4f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        app()
