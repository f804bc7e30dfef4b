"""`python -m benchmarks` times every feature beside its peer, and checks its claims."""

import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

# Each benchmark, and the options that shorten it. One with None is left to --full.
BENCHMARKS = {
    "released": None,
    "speed": None,
    "interfaces": "",
    "sparse": "--seconds 1 --largest 0",
    "storage": "--rows 10000000",
    "models": "--rows 0",
    "reading": "--edges 2000000",
    "methods spectral": "--n 20000",
    "methods messages {graph_tool}": None,
    "methods theory": None,
    "methods largest": None,
    "lfr": None,
    "groups peers {networks} {graph_tool}": None,
    "groups confidence": "--repeats 1",
    "groups nulls": None,
    "groups thinning --folder {networks}": None,
    "groups command": None,
    "energy --folder {networks}": None,
    "forecasts": None,
    "cluster": None,
    "soak": None,
    "error_bars tails": None,
    "error_bars corners": None,
    "bias": None,
    "cavity speed": "",
    "cavity series": None,
    "cavity coverage": None,
}


def main(
    only: Annotated[list[str] | None, typer.Argument(help="Such as: sparse 'groups peers'")] = None,
    full: Annotated[bool, typer.Option(help="All, at the manual's sizes: three hours.")] = False,
    networks: Annotated[Path | None, typer.Option(help="A folder of public networks.")] = None,
    graph_tool: Annotated[Path | None, typer.Option(help="A Python that has graph-tool.")] = None,
) -> None:
    given, failed = {"networks": networks, "graph_tool": graph_tool}, []
    for name, short in BENCHMARKS.items():
        if (only and not name.startswith((*only,))) or (short is None and not full):
            continue
        print(f"\n{name}", flush=True)
        if lacking := [key for key, path in given.items() if key in name and not path]:
            print(f"Left out, for want of --{lacking[0].replace('_', '-')}.")
            continue
        words = f"benchmarks.{name} {'' if full else short}".split()
        start = time.perf_counter()
        if subprocess.call([sys.executable, "-m", *(word.format(**given) for word in words)]):
            failed.append(name)
        print(f"({time.perf_counter() - start:.0f} s)", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    typer.run(main)
