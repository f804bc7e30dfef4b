"""Where graphs come from."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from store.exports import lazily

if TYPE_CHECKING:
    from ingest.graph import Graph
    from ingest.importing.results import import_results
    from ingest.readers.reading import read_network
    from ingest.rows import replay

__all__ = ["Graph", "import_results", "read_network", "replay"]

__getattr__ = lazily(
    __name__,
    Graph="graph",
    import_results="importing.results",
    read_network="readers.reading",
    replay="rows",
)
