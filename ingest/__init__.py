"""Where graphs come from.

The exports load on first use, so that a worker does not import the file readers' libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ingest.graph import Graph
    from ingest.readers import read_network
    from ingest.results import import_results
    from ingest.rows import replay

__all__ = ["Graph", "import_results", "read_network", "replay"]

_HOMES = {
    "Graph": "graph",
    "import_results": "results",
    "read_network": "readers",
    "replay": "rows",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ingest' has no attribute {name!r}")
    return getattr(import_module(f"ingest.{_HOMES[name]}"), name)
