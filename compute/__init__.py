"""From graphs to summary rows."""

from typing import TYPE_CHECKING

from store.exports import lazily

if TYPE_CHECKING:
    from compute.api import add_statistic, run_network, run_study
    from compute.solvers.energy import graph_energy
    from compute.summaries.summarize import summarize

__all__ = ["add_statistic", "graph_energy", "run_network", "run_study", "summarize"]

__getattr__ = lazily(
    __name__,
    **dict.fromkeys(("add_statistic", "run_network", "run_study"), "api"),
    graph_energy="solvers.energy",
    summarize="summaries.summarize",
)
