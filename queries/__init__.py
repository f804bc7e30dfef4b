"""SQL views over a store. All aggregation, estimation and theory happens in them."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from store import DEFAULT_PATH, InputError
from store.layout import StorePath
from store.models import MODEL_NAMES, in_words, titles
from store.words import counted, listed
lazy from queries.connection import Source, connect, snapshot, sql, write_views
lazy from queries.output.export import export, format_for
lazy from queries.output.readings import reading, summaries
lazy from queries.output.typeset import with_error
lazy from queries.parts import part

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
