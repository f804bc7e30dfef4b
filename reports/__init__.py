"""Charts of a store's views, each under its own name here, and the page that holds them."""

import runpy
from pathlib import Path
from typing import Any

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from reports.charts import NAMES
lazy from reports.document import page
lazy from reports.figures import CHARTS, figure

__all__ = ["CHARTS", "figure", "page"]


def __getattr__(name: str) -> Any:
    if name not in NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return CHARTS[name]


def __dir__() -> list[str]:
    return [*__all__, *NAMES]
