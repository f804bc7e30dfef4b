"""Where graphs come from."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

lazy from ingest.graph import Graph
lazy from ingest.importing.results import import_results
lazy from ingest.readers.reading import read_network
lazy from ingest.rows import replay

__all__ = ["Graph", "import_results", "read_network", "replay"]
