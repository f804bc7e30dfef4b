"""From graphs to summary rows."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from store.exports import lazily

if TYPE_CHECKING:
    from compute.api.network import run_network
    from compute.api.study import run_study
    from compute.api.upkeep import add_scores, add_statistic, add_theory
    from compute.cavity.predict import predict
    from compute.groups.find import find_groups
    from compute.solvers.energy import graph_energy
    from compute.summaries.summarize import summarize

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

__getattr__ = lazily(
    __name__,
    **dict.fromkeys(("add_scores", "add_statistic", "add_theory"), "api.upkeep"),
    run_network="api.network",
    run_study="api.study",
    predict="cavity.predict",
    find_groups="groups.find",
    graph_energy="solvers.energy",
    summarize="summaries.summarize",
)
