"""The one spelling of a curve, such as `ppm n=1000 k=5`, and the way back from it."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from store.curves import read_settings

LONGEST_LIST = 24  # a curve gives a longer one by its hash, and the store keeps its numbers


def spell(value: float) -> str:
    """The shortest text that reads back, with no `.0` and no `-0`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[
        :16
    ]


class Numbers:
    """A parameter that is a list, `1,2`, or a matrix, `1,2;3,4`."""

    def __init__(self, values: ArrayLike) -> None:
        self.array = np.array(values, float) + 0.0

    @classmethod
    def read(cls, text: str) -> Numbers:
        rows = [row.split(",") for row in text.split(";")]
        return cls(rows if len(rows) > 1 else rows[0])

    @property
    def text(self) -> str:
        return ";".join(",".join(map(spell, row)) for row in np.atleast_2d(self.array).tolist())

    @property
    def long(self) -> bool:
        return self.array.size > LONGEST_LIST

    @cached_property
    def spelling(self) -> str:
        return f"#{digest(self.array.astype('<f8').tobytes())}" if self.long else self.text


def spell_curve(name: str, settings: Mapping[str, Any]) -> str:
    def one(value: Any) -> str:
        if isinstance(value, Numbers):
            return value.spelling
        return (
            json.dumps(value, ensure_ascii=False) if isinstance(value, str | bool) else spell(value)
        )

    return " ".join([name, *(f"{key}={one(value)}" for key, value in settings.items())])


def read_curve(curve: str, look_up: Callable[[str], str]) -> tuple[str, dict[str, Any]]:
    """The model's name and settings. `look_up` gives the text of a long list from its hash."""

    def one(text: str) -> Any:
        if text.startswith("#"):
            return Numbers.read(look_up(text))
        return Numbers.read(text) if "," in text and text[0] != '"' else json.loads(text)

    name, settings = read_settings(curve)
    return name, {key: one(text) for key, text in settings.items()}
