"""What a file says, before any convention is applied."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Arcs:
    names: Sequence[str]
    sources: NDArray[Any]
    targets: NDArray[Any]
    weights: NDArray[np.float64] | None = None  # NaN where one is not a number
    lines: NDArray[Any] | None = None  # where each arc stands
    attributes: dict[str, list[Any]] = field(default_factory=dict)  # of the nodes
    notes: list[str] = field(default_factory=list)
    guess: str | None = None  # the column taken for the weights, if nothing says that it holds them


def as_text(value: Any) -> str | None:
    """A name or label. Parsers give 3.0 for 3, and NaN or nothing for one that is missing."""
    if isinstance(value, float):
        return None if np.isnan(value) else repr(value).removesuffix(".0")
    return None if value is None else unicodedata.normalize("NFC", str(value).strip()) or None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
