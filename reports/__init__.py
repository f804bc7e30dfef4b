"""Charts of a store's views, each under its own name here, and the page that holds them."""

import runpy
from pathlib import Path
from typing import TYPE_CHECKING, Any

runpy.run_path(str(Path(__file__).parents[1] / "store" / "siblings.py"), {"package": __name__})

from reports.charts import NAMES
from store.exports import lazily

if TYPE_CHECKING:
    from reports.document import page
    from reports.figures import CHARTS, figure

__all__ = ["CHARTS", "figure", "page"]

_find = lazily(__name__, CHARTS="figures", figure="figures", page="document")


def __getattr__(name: str) -> Any:
    return _find("CHARTS")[name] if name in NAMES else _find(name)


def __dir__() -> list[str]:
    return [*__all__, *NAMES]
