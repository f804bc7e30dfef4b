"""Partitioned Parquet that neither loses a row nor counts one twice.

Only the light names are exported here, so that a query does not wait for pyarrow to load.
"""

from store.errors import InputError
from store.layout import DEFAULT_PATH, FORMAT_VERSION, Store

__all__ = ["DEFAULT_PATH", "FORMAT_VERSION", "InputError", "Store"]
