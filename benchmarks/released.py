"""This code against release 0.1.0, through the command and on the same cores."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks import command, timing
from compute import machine

RELEASE = "deb5e30"


def first_run(tree: Path | None) -> float:
    """The quickstart, with no kernel compiled yet."""
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        seconds = command.run("", tree).seconds
    del os.environ["NUMBA_CACHE_DIR"]
    return seconds


def least(name: str, times: list[list[float]]) -> None:
    ours, theirs = np.min(times, axis=0)
    timing.show(name, ours, "0.1.0", theirs)


def time_to_an_error(k: int, deltas: str, rows: int, trees: list[Path | None]) -> None:
    """Seconds × mean squared error of ΔE, each version by its own error bars."""
    options, workers = f"ppm --n 1000 --k {k} --delta {deltas}", machine.usable_cores()
    ours, theirs = (command.net_of_start_up(options, rows, workers, tree) for tree in trees)
    same_error = theirs.seconds * theirs.squared_error / ours.squared_error
    timing.show(f"time to an error, n = 1000, k = {k}", ours.seconds, "0.1.0", same_error)


def main(release: str = RELEASE, rows: int = 100, figure: bool = True) -> None:
    """It needs a git clone. --rows is the graphs a point, and --no-figure leaves out Fig. 3."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", release], capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        trees = [None, Path(folder)]

        small = "ppm --n 100 --k 5 --delta 0 --realizations 1"
        least("one small graph", [[command.run(small, t).seconds for t in trees] for _ in range(6)])
        least("the quickstart's first run", [[*map(first_run, trees)] for _ in range(2)])
        time_to_an_error(5, "0:8:2", rows, trees)
        time_to_an_error(50, "0:16:2", rows, trees)
        if figure:
            ours, theirs = (command.run("study energy-fig3", tree) for tree in trees)
            errors = f"{ours.squared_error**0.5:.4f} and {theirs.squared_error**0.5:.4f}"
            note = f"{ours.graphs:,} and {theirs.graphs:,} graphs, rms error {errors}"
            timing.show("energy-fig3", ours.seconds, "0.1.0", theirs.seconds, note)


if __name__ == "__main__":
    typer.run(main)
