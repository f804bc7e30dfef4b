"""SQL views over a store. All aggregation, estimation and theory happens in them."""

from queries.connection import connect, sql, write_views
from store import DEFAULT_PATH, InputError
from store.errors import exit_with_message
from store.layout import StorePath

__all__ = [
    "DEFAULT_PATH",
    "InputError",
    "StorePath",
    "connect",
    "exit_with_message",
    "sql",
    "write_views",
]
