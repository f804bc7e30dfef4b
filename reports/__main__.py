"""The command `python -m reports`."""

import sys

from store.command import run

if __name__ == "__main__":
    run("reports.cli:draw", "python -m reports", sys.argv[1:])
