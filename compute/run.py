"""The command `python -m compute.run`."""

import sys

from store.command import run

if __name__ == "__main__":
    run("compute.cli", "python -m compute.run", sys.argv[1:])
