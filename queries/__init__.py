"""SQL views over a store. All aggregation, estimation and theory happens in them."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from store import DEFAULT_PATH, InputError
from store.exports import lazily
from store.layout import StorePath
from store.words import counted

if TYPE_CHECKING:
    from queries.connection import Source, connect, snapshot, sql, write_views
    from queries.output.export import export, format_for
    from queries.output.readings import reading, summaries
    from queries.output.typeset import with_error

__all__ = [
    "DEFAULT_PATH",
    "InputError",
    "Source",
    "StorePath",
    "connect",
    "counted",
    "export",
    "format_for",
    "reading",
    "snapshot",
    "sql",
    "summaries",
    "with_error",
    "write_views",
]

__getattr__ = lazily(
    __name__,
    **dict.fromkeys(("Source", "connect", "snapshot", "sql", "write_views"), "connection"),
    export="output.export",
    format_for="output.export",
    **dict.fromkeys(("reading", "summaries"), "output.readings"),
    with_error="output.typeset",
)
