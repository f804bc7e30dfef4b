"""What every source of graphs shares: its parameters, its names and its random streams."""

import hashlib
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ingest.graph import Graph
from ingest.spelling import Numbers, spell, spell_curve
from store.errors import InputError
from store.schema import PARAMETERS


class Model(ABC):
    """A model with all its parameters set, which is one point on a curve."""

    name: str
    n: int
    k: float
    delta: float

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The parameters that name the curve."""

    @property
    @abstractmethod
    def baseline(self) -> Self | None:
        """The point of this curve that has no groups, if one is known."""

    @abstractmethod
    def at(self, delta: float) -> Self:
        """Another point of this curve."""

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Graph:
        """Draw one graph."""

    @cached_property
    def curve(self) -> str:
        return spell_curve(self.name, self.settings)

    @cached_property
    def mean_strength(self) -> float:
        return self.k

    @cached_property
    def mean_degree(self) -> float:
        """Roughly, for planning."""
        return min(self.mean_strength, self.n)

    @property
    def sampling_seconds(self) -> float:
        return 1.5e-8 * self.n * self.mean_degree

    @property
    def columns(self) -> dict[str, Any]:
        """What each of the point's rows says of it."""
        named = {"curve": self.curve, "model": self.name, "delta": self.delta}
        return named | {"n": self.n, "k": self.k, "gamma": getattr(self, "gamma", None)}

    @property
    def records(self) -> dict[str, pa.Table]:
        """What the store must keep, by table, for the curve's text to rebuild this model."""
        long = [each for each in self.settings.values() if isinstance(each, Numbers) and each.long]
        rows = [{"id": each.spelling, "value": each.text} for each in long]
        return {"parameters": pa.Table.from_pylist(rows, PARAMETERS)} if rows else {}

    def realize(self, measure: str, seed: int, realization: int) -> Graph:
        """The graph of one row. Every part of the row's key enters its random stream."""
        return self.sample(self.stream(spell(self.delta), measure, seed, realization))

    def stream(self, place: str, measure: str, seed: int, realization: int) -> np.random.Generator:
        key = f"{self.curve}|{place}|{measure}|{seed:d}|{realization:d}"
        entropy = int.from_bytes(hashlib.sha256(key.encode()).digest(), "little")
        return np.random.Generator(np.random.PCG64(entropy))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and (self.curve, self.delta) == (other.curve, other.delta)

    def __hash__(self) -> int:
        return hash((self.curve, self.delta))


@dataclass(frozen=True, eq=False)
class Planted(Model):
    """A built-in model of groups, whose fields are its parameters."""

    n: int
    k: float
    delta: float

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None or isinstance(value, Numbers):
                continue
            if not math.isfinite(value):
                raise InputError(f"{field.name} = {value} is not a finite number.")
            if field.type is int and value != int(value):
                raise InputError(f"{field.name} = {value} must be a whole number.")
            object.__setattr__(self, field.name, int(value) if field.type is int else value + 0.0)
        self.check_sizes()

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Values for the parameters that follow from the given ones."""
        return {}

    def check_sizes(self) -> None:
        if (n := self.n) < 4 or n % 2:
            below = max(4, n - 1)
            raise InputError(
                f"n = {n} cannot form two equal groups. "
                f"Use an even number of at least 4, such as {below} or {below + 2}."
            )

    @property
    def settings(self) -> dict[str, Any]:
        """All but delta and those left at their defaults."""
        own = ((field, getattr(self, field.name)) for field in fields(self))
        return {f.name: value for f, value in own if f.name != "delta" and value != f.default}

    @property
    def baseline(self) -> Self:
        return self.at(0.0)

    def at(self, delta: float) -> Self:
        return replace(self, delta=delta)

    @property
    def group_sizes(self) -> NDArray[np.int64]:
        return np.full(2, self.n // 2)

    @property
    def labels(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.group_sizes)), self.group_sizes)

    @property
    def inside_share(self) -> float | None:
        """The chance h that two nodes share a group, so that k = h k_aa + (1 - h) k_ab."""
        return float(np.sum((self.group_sizes / self.n) ** 2))

    @property
    def columns(self) -> dict[str, Any]:
        return super().columns | {"inside_share": self.inside_share}
