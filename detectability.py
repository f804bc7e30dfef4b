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

When can a network's groups be seen? Start with one of these:

  detectability run                                    a first study, in under a minute
  detectability run ppm --n 500 --k 5 --delta 0:8:2    trace a curve, with error bars
  detectability run study race                         test seven methods of finding groups
  detectability network example:karate --labels club   find a network's groups, or FILE's

Here ppm is a random graph with two planted groups. It has n nodes with k edges each on average,
and delta is the strength of the groups. Each command adds to the folder `results`, and
`detectability report` then draws what is there.

Commands, each with its own --help:

  run         Draw random graphs and measure them, or run a ready-made study
  network     Find a network's groups, and compare it with random networks
  predict     Give the theory's values at once, with no graphs drawn
  theory      Add the theory to older or merged results
  score       Score a method, built in or your own, on the graphs that have been run
  statistic   Work out a number of your own for those graphs
  audit       Check some of the results by another solver
  sql         Query the results, or save their tables
  report      Draw the results as one HTML page, or a chart as a figure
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
