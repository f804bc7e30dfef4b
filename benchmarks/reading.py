"""Reading an edge list with text names, as a whole process, beside igraph's reader."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import typer

from benchmarks import timing

OURS = "import ingest, sys; ingest.read_network(sys.argv[1])"
IGRAPH = "import igraph, sys; igraph.Graph.Read_Ncol(sys.argv[1], directed=False).simplify()"


def write_edges(path: Path, edges: int) -> None:
    ends = np.random.default_rng(0).integers(edges // 10, size=(2, edges))
    frame = pl.DataFrame({"a": ends[0], "b": ends[1]}).select(
        ("user_" + pl.all().cast(str)).name.keep()
    )
    frame.write_csv(path, separator=" ", include_header=False)


def main(edges: int = 10**7) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_edges(path := Path(folder, "edges.txt"), edges)
        ours, theirs = (timing.python("-c", code, path) for code in (OURS, IGRAPH))
    memory = f"{ours.gigabytes:.2f} GB against {theirs.gigabytes:.2f}"
    timing.show(f"read {edges:,} edges", ours.seconds, "igraph", theirs.seconds, memory)


if __name__ == "__main__":
    typer.run(main)
