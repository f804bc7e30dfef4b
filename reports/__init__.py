"""Charts of a store's views, each under its own name here, and the page that holds them."""

from typing import Any

from reports.charts import CHARTS
from reports.document import figure, page

__all__ = ["CHARTS", "figure", "page"]


def __getattr__(name: str) -> Any:
    if name not in CHARTS:
        raise AttributeError(f"module 'reports' has no attribute {name!r}")
    return CHARTS[name]


def __dir__() -> list[str]:
    return [*__all__, *CHARTS]
