"""From graphs to summary rows."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

lazy from compute.api.network import run_network
lazy from compute.api.study import run_study
lazy from compute.api.upkeep import add_scores, add_statistic, add_theory
lazy from compute.cavity.predict import predict
lazy from compute.groups.find import find_groups
lazy from compute.solvers.energy import graph_energy
lazy from compute.summaries.summarize import summarize

__all__ = [
    "add_scores",
    "add_statistic",
    "add_theory",
    "find_groups",
    "graph_energy",
    "predict",
    "run_network",
    "run_study",
    "summarize",
]
