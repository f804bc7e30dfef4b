"""The command `python -m store`."""

import sys

from store.command import run

if __name__ == "__main__":
    run("store.cli", "python -m store", sys.argv[1:])
