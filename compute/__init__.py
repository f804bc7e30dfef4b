"""From graphs to summary rows."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from store.exports import lazily

if TYPE_CHECKING:
    from compute.api import add_scores, add_statistic, add_theory, run_network, run_study
    from compute.cavity.predict import predict
    from compute.solvers.energy import graph_energy
    from compute.summaries.summarize import summarize

__all__ = [
    "add_scores",
    "add_statistic",
    "add_theory",
    "graph_energy",
    "predict",
    "run_network",
    "run_study",
    "summarize",
]

__getattr__ = lazily(
    __name__,
    **dict.fromkeys(
        ("add_scores", "add_statistic", "add_theory", "run_network", "run_study"), "api"
    ),
    predict="cavity.predict",
    graph_energy="solvers.energy",
    summarize="summaries.summarize",
)
