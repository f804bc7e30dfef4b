"""The command `python -m ingest`."""

import sys

from store.command import run

if __name__ == "__main__":
    run("ingest.cli:app", "python -m ingest", sys.argv[1:])
