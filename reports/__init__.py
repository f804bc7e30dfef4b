"""Charts of a store's views, each under its own name here, and the page that holds them."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from reports.charts import NAMES
from store.exports import lazily

if TYPE_CHECKING:
    from reports.document import CHARTS, figure, page

__all__ = ["CHARTS", "figure", "page"]

__getattr__ = lazily(
    __name__, **dict.fromkeys(__all__, "document"), **{name: f"charts.{name}" for name in NAMES}
)


def __dir__() -> list[str]:
    return [*__all__, *NAMES]
