"""SQL views over a store. All aggregation, estimation and theory happens in them."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from store import DEFAULT_PATH, InputError
from store.exports import lazily
from store.layout import StorePath
from store.models import MODEL_NAMES, in_words, titles
from store.words import counted, listed

if TYPE_CHECKING:
    from queries.connection import Source, connect, snapshot, sql, write_views
    from queries.output.export import export, format_for
    from queries.output.readings import reading, summaries
    from queries.output.typeset import with_error
    from queries.parts import part

__all__ = [
    "DEFAULT_PATH",
    "MODEL_NAMES",
    "InputError",
    "Source",
    "StorePath",
    "connect",
    "counted",
    "export",
    "format_for",
    "in_words",
    "listed",
    "part",
    "reading",
    "snapshot",
    "sql",
    "summaries",
    "titles",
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
    part="parts",
)
