"""The command `python -m store`."""

import sys

from store.command import run

if __name__ == "__main__":
    run("store.cli:app", "python -m store", sys.argv[1:])
