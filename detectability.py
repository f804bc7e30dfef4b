"""The command `detectability`, which joins the five packages' own."""

import runpy
import sys
from pathlib import Path

COMMANDS = {
    "run": "compute.cli.sample:sample",
    "network": "compute.cli.network:network",
    "predict": "compute.cli.theory:predict",
    "theory": "compute.cli.theory:theory",
    "score": "compute.cli.upkeep:score",
    "statistic": "compute.cli.upkeep:statistic",
    "audit": "compute.cli.upkeep:audit",
    "sql": "queries.cli:query",
    "report": "reports.cli:draw",
    "import": "ingest.cli:results",
    "store": "store.cli:app",
}
HELP = """\
Usage: detectability COMMAND [OPTIONS]

When can communities be seen in a graph's spectrum? Start with one of these:

  detectability run                                    a first study, in about a minute
  detectability run ppm --n 500 --k 5 --delta 0:8:2    trace a curve, with error bars
  detectability run study race                         race seven methods to the threshold
  detectability network example:karate --labels club   find a network's groups, or FILE's

Each adds rows to the folder `results`. Then `detectability report` draws them.

Commands, each with its own --help:

  run         Sample a model's graphs, or run a study
  network     Find a network's groups, and test it against null models
  predict     Give the theory's curve at once, with no sampling
  theory      Fill in the theory for an older or a merged store
  score       Score a method, built in or your own, on the stored graphs
  statistic   Fill in a statistic of your own for the stored graphs
  audit       Recompute some stored rows, and compare
  sql         Query the results, or export every view
  report      Draw the results as one HTML file, or a chart as a figure
  import      Bring in results that were computed elsewhere
  store       Look after the results: status, verify, compact, merge, remove, restore

  --version   Show the release
"""


def main() -> None:
    runpy.run_path(str(Path(__file__).parent / "store/siblings.py"), {"package": "detectability"})
    from store.command import run
    from store.errors import unknown

    word, *arguments = sys.argv[1:] or ["--help"]
    if word == "--version":
        from importlib.metadata import version

        print(f"detectability {version('spectral-detectability')}")
    elif word in ("--help", "-h", "help"):
        print(HELP, end="")
    elif word in COMMANDS:
        run(COMMANDS[word], f"detectability {word}", arguments)
    else:
        print(f"Error: {unknown('command', word, COMMANDS)}", file=sys.stderr)
        raise SystemExit(2)


if __name__ == "__main__":
    main()
