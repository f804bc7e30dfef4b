"""What can be added to a stored row at any time, by replaying its graph."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from ingest.graph import Graph
from ingest.models import Model
from ingest.spelling import spell


class Replay(NamedTuple):
    """A row's key."""

    point: Model
    measure: str
    seed: int
    realization: int

    def graph(self) -> Graph:
        return self.point.realize(*self[1:])

    def stream(self, purpose: str) -> np.random.Generator:
        """Random numbers of the row's own, apart from its graph's."""
        return self.point.stream(f"{spell(self.point.delta)} {purpose}", *self[1:])


class Extra(Protocol):
    """A user's statistic, or a method's scores."""

    @property
    def table(self) -> str: ...

    @property
    def key(self) -> tuple[str, str]:
        """Its name and its code, which with a curve pick its folder."""

    @property
    def title(self) -> str: ...

    @property
    def dense(self) -> bool: ...

    def seconds(self, point: Model) -> float: ...

    def bytes(self, point: Model) -> float:
        """Beyond what a sparse or dense solve takes."""

    def row(self, replay: Replay) -> dict[str, Any]: ...
