"""From graphs to summary rows.

The exports load on first use, so that a worker does not import what only the planner needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compute.energy import graph_energy
    from compute.runner import add_statistic, run_network, run_study
    from compute.summary import summarize

__all__ = ["add_statistic", "graph_energy", "run_network", "run_study", "summarize"]

_HOMES = {
    **dict.fromkeys(("add_statistic", "run_network", "run_study"), "compute.runner"),
    "graph_energy": "compute.energy",
    "summarize": "compute.summary",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'compute' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
