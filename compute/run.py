"""The command `python -m compute.run`. Sampling is the part of it that needs no name."""

import sys

from store.command import run

NAME = "python -m compute.run"
NAMED = {
    "network": "network:network",
    "predict": "theory:predict",
    "theory": "theory:theory",
    "score": "upkeep:score",
    "statistic": "upkeep:statistic",
    "audit": "upkeep:audit",
}

if __name__ == "__main__":
    if len(sys.argv) > 1 and sys.argv[1] in NAMED:
        run(f"compute.cli.{NAMED[sys.argv[1]]}", f"{NAME} {sys.argv[1]}", sys.argv[2:])
    run("compute.cli.sample:sample", NAME, sys.argv[1:])
