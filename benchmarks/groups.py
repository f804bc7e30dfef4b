"""`find_groups`: its answers beside Leiden's and graph-tool's, and whether its claims hold."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

import compute
import ingest
from benchmarks import timing, with_graph_tool
from compute.detection import leiden
from compute.detection.scoring import Labelled
from ingest.graph import Graph, distinct_pairs
from ingest.models import MODELS, Model

SBM, DCSBM, LFR = (MODELS[name] for name in ("sbm", "dcsbm", "lfr"))
FILES = {
    "polblogs.gml": "value",
    "email-Eu-core.txt": "email-Eu-core-department-labels.txt",
    "dolphins.graphml": "ground truth",
    "network.dat": "community.dat",
}
BLOCK_MODELS = [
    *(SBM(n, k, delta) for n, k, delta in ((200, 10, 14), (1000, 5, 8), (10_000, 5, 6))),
    *(SBM(10_000, 10, -10), SBM(3000, 10, 15, 3), SBM(5000, 10, 30, 6), SBM(5000, 10, 95, 20)),
    *(DCSBM(10_000, 6, 6, gamma=2.5), LFR(5000, 10, 0.4)),
]

app = typer.Typer()


def sample(point: Model, realization: int = 0) -> Graph:
    graph = point.realize("benchmark", 0, realization)
    order = np.random.default_rng(0).permutation(graph.n).astype(np.int32)
    return Graph(graph.renumbered(order).adjacency, graph.membership[order])


def nmi(true: np.ndarray, found: np.ndarray) -> float:
    def entropy(labels: np.ndarray) -> float:
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return float(-shares @ np.log(shares))

    return 2 - 2 * entropy(true * np.int64(found.max() + 2) + found) / (
        entropy(true) + entropy(found)
    )


def labelled(folder: Path) -> Iterator[tuple[str, Graph]]:
    for name, labels in FILES.items():
        given = folder / labels if (folder / labels).exists() else labels
        yield name, ingest.read_network(folder / name, given, largest_component=True)
    for mu in (0.5, 0.6, 0.7):
        yield f"lfr mu={mu}", sample(LFR(5000, 20, mu))


@app.command()
def peers(folder: Path, graph_tool: str) -> None:
    """NMI with the known groups, and time. FOLDER has the FILES, and GRAPH_TOOL is a Python."""
    table = []
    print("NMI: ours, Leiden, graph-tool's block model, and its planted partition")
    for name, graph in (*labelled(folder), ("ppm delta=6", sample(SBM(10_000, 5, 6)))):
        bare = Graph(graph.adjacency)
        found, ours = compute.find_groups(bare), timing.best(lambda: compute.find_groups(bare))  # noqa: B023
        fits = [with_graph_tool.fit(graph_tool, graph, way) for way in ("general", "planted")]
        answers = (
            found.labels,
            leiden.find(graph, 0, np.random.default_rng(0)),
            *(x[0] for x in fits),
        )
        table.append([nmi(graph.membership, each) for each in answers])
        note = " ".join(
            f"{x:.3f} ({len(set(each) - {-1})})" for x, each in zip(table[-1], answers, strict=True)
        )
        timing.show(
            f"{name}, {graph.edges:,} edges", ours, "minimize_blockmodel_dl", fits[0][1], note
        )
    means, best = np.mean(table[:-1], axis=0), np.max(np.array(table)[:-1, 1:], axis=1).mean()
    print(f"Means of all but the last: {means.round(3)}. Of each one's best peer: {best:.3f}")
    print(f"The last one's overlap: {Labelled.of(graph).overlap(found.labels):.3f}")


def random_graph(kind: str, n: int, k: float, rng: np.random.Generator) -> Graph:
    if kind == "two-mode":
        ends = rng.integers([0, n // 3], [n // 3, n], (int(n * k / 2), 2)).T
    elif kind == "Erdős–Rényi":
        ends = rng.integers(n, size=(2, int(n * k / 2)))
    else:  # a configuration graph, with its loops and repeats erased
        wishes = (1 - rng.random(n)) ** (-1 / (float(kind.split()[-1]) - 1))
        degrees = np.clip(np.round(wishes * k / wishes.mean()), 1, n // 2).astype(int)
        stubs = rng.permutation(np.repeat(np.arange(n), degrees))
        ends = stubs[len(stubs) % 2 :].reshape(2, -1)
    return Graph.from_edges(n, distinct_pairs(*ends))


@app.command()
def nulls(repeats: int = 25) -> None:
    """The share of random graphs that give one group, at k = 3, 5, 10 and 20."""
    rng = np.random.default_rng(0)
    for kind in ("Erdős–Rényi", "power law 2.2", "power law 2.5", "power law 3", "two-mode"):
        for n in (30, 100, 2000):
            graphs = (random_graph(kind, n, k, rng) for k in (3, 5, 10, 20) for _ in range(repeats))
            counts = [compute.find_groups(graph).groups for graph in graphs]
            print(f"{kind}, n={n}: {counts.count(1)} of {len(counts)}", flush=True)


@app.command()
def confidence(repeats: int = 5) -> None:
    """How often the nodes with a confidence of 0.85 to 0.95 are right."""
    for point in BLOCK_MODELS:
        right = []
        for graph in (sample(point, at) for at in range(repeats * (1 + 6000 // point.n))):
            found = compute.find_groups(Graph(graph.adjacency))
            table = np.zeros((found.groups + 1, len(graph.groups)))
            np.add.at(table, (found.labels, graph.labels), 1)
            is_right = table.argmax(axis=1)[found.labels] == graph.labels
            right += is_right[abs(found.confidence - 0.9) <= 0.05].tolist()
        print(f"{point.curve[:40]} delta={point.delta}: {np.mean(right):.3f} of {len(right):,}")


@app.command()
def thinning(folder: Path | None = None, repeats: int = 3) -> None:
    """The share of edges said to be spare, and the loss at which the groups are no longer found.

    That is where under half as many groups come back, or they hold 2% of the information.
    """
    graphs = [(f"{p.curve[:40]} delta={p.delta}", sample(p)) for p in BLOCK_MODELS]
    graphs += [
        ("karate", ingest.read_network("example:karate")),
        *(labelled(folder) if folder else ()),
    ]
    for name, graph in graphs:
        found, pairs, losses = compute.find_groups(graph), graph.edge_list[0], []
        truth = Graph(graph.adjacency, found.labels)
        for rng in map(np.random.default_rng, range(repeats * (1 + 10_000 // len(pairs)))):
            low, high, order = 0.0, 1.0, rng.permutation(len(pairs))
            for _ in range(5):
                loss = (low + high) / 2
                thin = Graph.from_edges(
                    graph.n, pairs[order[int(loss * len(pairs)) :]], truth.labels
                )
                again = compute.find_groups(thin)
                lasts = again.groups > found.groups / 2 and again.facts["ami"] > 0.02
                low, high = (loss, high) if lasts else (low, loss)
            losses.append((low + high) / 2)
        said = np.median(found.columns["spare_share"])
        print(f"{name:<52} said {said:.2f}, found {np.median(losses):.2f}", flush=True)


@app.command()
def command(edges: int = 10**6) -> None:
    """The whole default command, on a network with many groups and on one with hubs."""
    for point in (LFR(edges // 10, 20, 0.3), DCSBM(edges * 2 // 5, 5, 6, gamma=2.3)):
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(path := f"{folder}/edges.txt", sample(point).edge_list[0], "%d")
            start = time.perf_counter()
            groups = compute.find_groups(path).groups
            first = time.perf_counter() - start
            cost = timing.python("-m", "compute.run", "network", path, "--store", f"{folder}/store")
        print(f"{point.curve[:40]}: {groups} groups in {first:.0f} s; all in {cost.seconds:.0f} s")


if __name__ == "__main__":
    app()
