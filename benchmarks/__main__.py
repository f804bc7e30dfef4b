"""`python -m benchmarks` times every feature beside its peer."""

import subprocess
import sys

import typer

# Each benchmark, and the options that shorten it.
BENCHMARKS = {
    "interfaces": "",
    "models": "--rows 0",
    "reading": "--edges 2000000",
    "storage": "--rows 10000000",
    "sparse": "--seconds 1 --largest 0",
    "methods spectral": "--n 20000",
    "methods theory": None,
    "methods largest": None,
    "lfr": None,
    "groups confidence": "--repeats 1",
    "groups nulls": None,
    "groups thinning": None,
    "groups command": None,
    "energy": None,
    "speed": None,
    "cluster": None,
}


def main(full: bool = False) -> None:
    """--full runs every benchmark at the sizes in the manual, and takes about an hour."""
    for name, short in BENCHMARKS.items():
        if full or short is not None:
            print(f"\n{name}", flush=True)
            options = [] if full else short.split()
            subprocess.run(
                [sys.executable, "-m", *f"benchmarks.{name}".split(), *options], check=True
            )


if __name__ == "__main__":
    typer.run(main)
