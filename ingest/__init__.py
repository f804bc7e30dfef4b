"""Where graphs come from."""

from typing import TYPE_CHECKING

from store.exports import lazily

if TYPE_CHECKING:
    from ingest.graph import Graph
    from ingest.importing.results import import_results
    from ingest.readers import read_network
    from ingest.rows import replay

__all__ = ["Graph", "import_results", "read_network", "replay"]

__getattr__ = lazily(
    __name__,
    Graph="graph",
    import_results="importing.results",
    read_network="readers",
    replay="rows",
)
