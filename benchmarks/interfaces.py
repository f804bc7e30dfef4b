"""Each feature as a user calls it, by command, Python and SQL, small and large, beside its peer.

A command is a whole process on both sides, so at the small sizes this is mostly start-up.
"""

import tempfile
from pathlib import Path

import igraph
import numpy as np
import polars as pl
import typer

import compute
import ingest
import queries
import reports
from benchmarks import timing
from benchmarks.reading import write_edges
from ingest.models.ppm import PlantedPartition
from queries import catalog
from store.schema import SUMS

SUMMARY = """
import numpy as np
def summary(a):
    s = a.sum(axis=1)
    return np.linalg.eigvalsh(a), np.linalg.eigh(a - np.outer(s, s) / s.sum())
"""
NETWORK = f"""{SUMMARY}
import igraph, sys
graph = igraph.Graph.Read_Ncol(sys.argv[1], directed=False).simplify()
for _ in range(21):
    summary(graph.get_adjacency_sparse().toarray().astype(float)), graph.transitivity_undirected()
    graph.rewire(10 * graph.ecount())
"""
SAMPLE = f"""{SUMMARY}
import sys
n, rng = int(sys.argv[1]), np.random.default_rng()
for _ in range(100):
    half = np.triu(rng.random((n, n)) < 10 / n, 1).astype(float)
    summary(half + half.T)
"""
IMPORT = (
    "import pandas, sys; pandas.read_csv(sys.argv[1]).drop_duplicates().to_parquet(sys.argv[2])"
)
BARE = """
import duckdb, sys
duckdb.execute(open(sys.argv[1]).read()).sql("from delta_energy").show()
"""
EVERY_ROW = """
import pandas, sys
pandas.read_parquet(sys.argv[1]).groupby(["curve", "delta"]).energy.agg(["mean", "sem"])
"""


def _tables(store: Path) -> str:
    patterns = {"realizations": "*/*", "baselines": "*", "theory": "*"}
    sums = ", ".join(f"null::{kind} as {name}" for name, kind in SUMS.items())
    return f"create macro stored_sums() as table select {sums} where false;" + "".join(
        f"create macro stored_{table}() as table from '{store}/{table}/{pattern}.parquet';"
        for table, pattern in patterns.items()
    )


def command(name: str, ours: list[object], peer: str, theirs: list[object]) -> None:
    seconds = [timing.python(*each).seconds for each in (["-m", *ours], ["-c", *theirs])]
    timing.show(f"command: {name}", seconds[0], peer, seconds[1])


def graphs(top: Path) -> None:
    exec(SUMMARY, peer := {})
    for n in (100, 1000):
        graph = PlantedPartition(n, 10, 4).realize("energy", 0, 0)
        dense = graph.adjacency.toarray()
        for function, name, rival in (
            (compute.summarize, "NumPy eigvalsh and eigh", peer["summary"]),
            (compute.graph_energy, "NumPy eigvalsh", np.linalg.eigvalsh),
        ):
            ours, theirs = (
                timing.best(lambda f=f, x=x: f(x)) for f, x in ((function, graph), (rival, dense))
            )
            timing.show(f"Python: {function.__name__}, n = {n}", ours, name, theirs)
        options = f"ppm --n {n} --k 10 --delta 0 --measure energy --store {top / str(n)}".split()
        command(f"100 graphs, n = {n}", ["compute.run", *options], "NumPy script", [SAMPLE, n])


def networks(top: Path) -> None:
    for edges in (10**3, 10**6):
        write_edges(path := top / "edges.txt", edges)
        ours = timing.best(lambda path=path: ingest.read_network(path))
        theirs = timing.best(
            lambda path=path: igraph.Graph.Read_Ncol(str(path), directed=False).simplify()
        )
        timing.show(f"Python: read_network, {edges:,} edges", ours, "igraph", theirs)
    for edges in (10**3, 2 * 10**4):
        write_edges(path, edges)
        options = ["compute.run", "network", path, "--nulls", 20, "--store", top / "networks"]
        command(
            f"network, {edges // 10:,} nodes, 20 nulls",
            options,
            "igraph and NumPy script",
            [NETWORK, path],
        )


def tables(top: Path) -> None:
    rng = np.random.default_rng(0)
    for rows in (10**3, 2 * 10**6):
        path, store = top / "old.csv", top / f"imported-{rows}"
        pl.DataFrame(
            {"delta": rng.integers(9, size=rows), "energy": rng.normal(2000, 20, rows)}
        ).write_csv(path)
        options = [
            "ingest",
            "results",
            path,
            "--store",
            store,
            "--set=model=ppm",
            "--set=n=1000",
            "--set=k=5",
        ]
        command(
            f"import {rows:,} rows", options, "pandas script", [IMPORT, path, top / "old.parquet"]
        )
        options = ["queries", "from points", "--store", store]
        command(
            f"points, {rows:,} rows", options, "pandas script", [EVERY_ROW, store / "realizations"]
        )
        scan = pl.scan_parquet(store / "realizations/*/*.parquet").group_by("curve", "delta")
        means = scan.agg(
            pl.col("energy", "edges").mean(), pl.col("energy", "edges").std().name.suffix("_sd")
        )
        with queries.connect(store) as connection:
            ours = timing.best(
                lambda connection=connection: connection.sql("from points").fetchall()
            )
        timing.show(f"SQL: points, {rows:,} rows", ours, "polars", timing.best(means.collect))


def quickstart(top: Path) -> None:
    compute.run_study(store=(store := top / "quickstart"), quiet=True)
    (script := top / "views.sql").write_text(
        f"set variable store = '{store}';" + _tables(store) + catalog.script(["delta_energy"])
    )
    both = ["-m", "queries", "from delta_energy", "--store", store], ["-c", BARE, script]
    ours, theirs = (min(timing.python(*each).seconds for _ in range(5)) for each in both)
    timing.show("command: delta_energy, quickstart", ours, "bare DuckDB", theirs)
    seconds = timing.best(lambda: reports.page(store))
    print(f"Python: the quickstart's report takes {seconds:.1f} s, and has no peer")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for part in (graphs, networks, tables, quickstart):
            part(Path(folder))


if __name__ == "__main__":
    typer.run(main)
