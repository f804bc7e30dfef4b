"""Where graphs come from."""

from ingest.graph import Graph
from ingest.rows import replay

__all__ = ["Graph", "replay"]
