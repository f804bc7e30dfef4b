"""The command `python -m queries`."""

import sys

from store.command import run

if __name__ == "__main__":
    run("queries.cli:query", "python -m queries", sys.argv[1:])
