"""A summary: a group of columns, what it needs to have solved, and how its values follow."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from compute.planning.accuracy import EXACT, Accuracy
from compute.solvers.solution import Solution
from ingest.graph import Array, Graph
from ingest.models import Model
from store.schema import Columns, require_known

Row = dict[str, Any]


class Need(IntEnum):
    """Each includes those before it."""

    NOTHING = 0
    EXTREMES = 1
    ENERGY = 2
    RESOLVENTS = 3


@dataclass(frozen=True)
class Subject:
    """A solved graph. It has no `point` if it was handed to `summarize`."""

    graph: Graph
    solution: Solution
    point: Model | None = None
    realization: int = 0
    accuracy: Accuracy = EXACT
    partitions: dict[str, Array | None] = field(default_factory=dict)  # those scored so far


@dataclass(frozen=True, eq=False)
class Summary:
    """A column that `values` leaves out is NULL. With `only`, it is for those models alone."""

    values: Callable[[Subject], Row]
    columns: Columns
    needs: Need = Need.EXTREMES
    only: Callable[[Model], bool] | None = None

    def applies(self, point: Model | None) -> bool:
        return self.only is None or (point is not None and self.only(point))

    def __call__(self, subject: Subject) -> Row:
        require_known(row := self.values(subject), self.columns)
        return row


def summary(
    needs: Need = Need.EXTREMES, only: Callable[[Model], bool] | None = None, **columns: str
) -> Callable[[Callable[[Subject], Row]], Summary]:
    """Make a summary of a function. Each further keyword is a column, with its type."""
    return lambda values: Summary(values, columns, needs, only)
