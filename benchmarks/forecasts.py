"""The plan's time and memory beside what a run then takes. Each should be within a factor of 2."""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import igraph
import numpy as np
import psutil
import typer

RUNS = [
    "ppm --n 100 --k 5 --delta 0:8:2 --realizations 800",
    "ppm --n 100 --k 96 --delta 0 --realizations 500",
    "ppm --n 1000 --k 5 --delta 0:8:2 --realizations 30",
    "ppm --n 1000 --k 50 --delta 0:16:4 --target-se 0.005",
    "ppm --n 3000 --k 5 --delta 0 --realizations 4",
    "ppm --n 500 --k 5 --delta 0:8:2 --measure energy --realizations 1000",
    "ppm --n 6000 --k 5 --delta 0 --measure energy --realizations 4",
    "ppm --n 30000 --k 5 --delta 0 --measure energy --realizations 30",
    "ppm --n 10000 --k 50 --delta 0:30:10 --measure extremes --realizations 100",
    "ppm --n 100000 --k 5 --delta 0:9:3 --measure detection --realizations 15",
    "ppm --n 1000000 --k 5 --delta 0,8 --realizations 2",
    "sbm --n 20000 --k 10 --q 5 --delta 0,30 --measure detection --realizations 20",
    "dcsbm --n 600 --k 5 --gamma 2.5 --delta 0:6:2 --realizations 20",
    "regular --n 2048 --k 64 --delta 0,64 --realizations 60",
    "powerlaw --n 16384 --k 64 --gamma 2.2 --delta 8,64 --realizations 60",
]
UNITS = {"s": 1, "min": 60, "h": 3600}


def compare(name: str, arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as store:
        command = [sys.executable, "-m", "compute.run", *arguments, "--store", store]
        start, peak = time.perf_counter(), 0
        run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        while run.poll() is None:
            try:
                peak = max([peak, *(each.memory_info().rss for each in run.children())])
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.05)
        seconds, said = time.perf_counter() - start, run.stderr.read()
    plan = re.search(r"up to ([\d.]+) GB each, estimated time (\d+) (\w+)", said)
    assert plan, said
    forecast, gigabytes = int(plan[2]) * UNITS[plan[3]], float(plan[1])
    print(
        f"{name:<80}{seconds:5.0f} s {forecast / seconds:5.2f}× forecast"
        f"{peak / 1e9:7.2f} GB {gigabytes / (peak / 1e9):5.2f}× forecast",
        flush=True,
    )


def main(edges: int = 100_000, nulls: int = 100, models: bool = True) -> None:
    for run in RUNS if models else []:
        compare(run, run.split())
    networks = {
        "power law": igraph.Graph.Static_Power_Law(edges // 5, edges, 2.3),
        "Erdős–Rényi": igraph.Graph.Erdos_Renyi(edges // 10, m=edges),
        "two-mode": igraph.Graph.Random_Bipartite(edges // 100, edges // 3, m=edges),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, graph in networks.items():
            np.savetxt(path := Path(folder, "edges.txt"), graph.get_edgelist(), "%d")
            compare(f"{name}, {edges:,} edges", ["network", str(path), f"--nulls={nulls}"])


if __name__ == "__main__":
    typer.run(main)
