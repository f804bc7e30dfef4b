"""From graphs to summary rows."""

from typing import TYPE_CHECKING

from store.exports import lazily

if TYPE_CHECKING:
    from compute.energy import graph_energy
    from compute.runner import add_statistic, run_network, run_study
    from compute.summary import summarize

__all__ = ["add_statistic", "graph_energy", "run_network", "run_study", "summarize"]

__getattr__ = lazily(
    __name__,
    add_statistic="runner",
    graph_energy="energy",
    run_network="runner",
    run_study="runner",
    summarize="summary",
)
