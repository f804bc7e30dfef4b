"""What a model tells the large-n theory: how its graphs look from one node."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class LocalLimit:
    """A tree of mean degree k, over equal groups that are all alike."""

    k: float
    groups: int
    theta: NDArray[Any] | None = None  # one group's propensities, if they differ
    is_regular: bool = False  # or else a degree is Poisson(kθ)


class NoTheoryError(Exception):
    """The theory does not apply. The message completes "There is no theory, since"."""
