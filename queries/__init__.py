"""SQL views over a store. All aggregation, estimation and theory happens in them."""

from typing import TYPE_CHECKING

from store import DEFAULT_PATH, InputError
from store.exports import lazily
from store.layout import StorePath

if TYPE_CHECKING:
    from queries.connection import Source, connect, snapshot, sql, write_views
    from queries.output import export, format_for
    from queries.readings import reading
    from queries.typeset import with_error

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
    export="output",
    format_for="output",
    reading="readings",
    with_error="typeset",
)
