"""SQL views over a store. All aggregation, estimation and theory happens in them."""

from queries.connection import Source, connect, snapshot, sql, write_views
from queries.output import export, format_for
from queries.readings import reading
from queries.typeset import with_error
from store import DEFAULT_PATH, InputError
from store.errors import exit_with_message
from store.layout import StorePath

__all__ = [
    "DEFAULT_PATH",
    "InputError",
    "Source",
    "StorePath",
    "connect",
    "exit_with_message",
    "export",
    "format_for",
    "reading",
    "snapshot",
    "sql",
    "with_error",
    "write_views",
]
