"""What every random-graph model shares: its parameters, its names and its random streams."""

import hashlib
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ingest.graph import Graph
from store.errors import InputError


def spell(value: float) -> str:
    """The one spelling of a number: the shortest that reads back, with no `.0` and no `-0`."""
    return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Model(ABC):
    """A model with all its parameters set, which is one point on a curve."""

    name: ClassVar[str]

    n: int
    k: float
    delta: float

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not math.isfinite(value):
                raise InputError(f"{field.name} = {value} is not a finite number.")
            if field.type is int and value != int(value):
                raise InputError(f"{field.name} = {value} must be a whole number.")
            object.__setattr__(self, field.name, int(value) if field.type is int else value + 0.0)
        n = self.n
        if n < 4 or n % 2:
            below = max(4, n - 1)
            raise InputError(
                f"n = {n} cannot form two equal groups. "
                f"Use an even number of at least 4, such as {below} or {below + 2}."
            )

    @cached_property
    def curve(self) -> str:
        """Every parameter but delta, spelt canonically: `ppm n=1000 k=5`, less defaults."""
        names = [
            field.name
            for field in fields(self)
            if field.name != "delta" and getattr(self, field.name) != field.default
        ]
        return " ".join([self.name, *(f"{name}={spell(getattr(self, name))}" for name in names)])

    @property
    def baseline(self) -> Self:
        return replace(self, delta=0.0)

    @property
    def labels(self) -> NDArray[np.int64]:
        return np.arange(self.n) // (self.n // 2)

    @cached_property
    def mean_strength(self) -> float:
        return self.k

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Graph:
        """Draw one graph."""

    def realize(self, measure: str, seed: int, realization: int) -> Graph:
        """The graph of one row. Every part of the row's key enters its random stream."""
        return self.sample(self.stream(spell(self.delta), measure, seed, realization))

    def stream(self, place: str, measure: str, seed: int, realization: int) -> np.random.Generator:
        key = f"{self.curve}|{place}|{measure}|{seed:d}|{realization:d}"
        entropy = int.from_bytes(hashlib.sha256(key.encode()).digest(), "little")
        return np.random.Generator(np.random.PCG64(entropy))
