"""SQL views over a store. All aggregation, estimation and theory happens in them."""

from typing import TYPE_CHECKING

from store import DEFAULT_PATH, InputError
from store.exports import lazily
from store.layout import StorePath

if TYPE_CHECKING:
    from queries.connection import Source, connect, snapshot, sql, write_views
    from queries.output.export import export, format_for
    from queries.output.readings import reading
    from queries.output.typeset import with_error

__all__ = [
    "DEFAULT_PATH",
    "InputError",
    "Source",
    "StorePath",
    "connect",
    "export",
    "format_for",
    "reading",
    "snapshot",
    "sql",
    "with_error",
    "write_views",
]

__getattr__ = lazily(
    __name__,
    **dict.fromkeys(("Source", "connect", "snapshot", "sql", "write_views"), "connection"),
    export="output.export",
    format_for="output.export",
    reading="output.readings",
    with_error="output.typeset",
)
