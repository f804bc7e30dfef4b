"""What every source of graphs shares: its parameters, its names and its random streams."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import MISSING, dataclass, fields, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ingest.graph import Graph
from ingest.models.axes import AXES
from ingest.models.limits import LocalLimit, NoTheoryError
from ingest.models.parameters import Parameter, parameter
from ingest.spelling import Numbers, spell, spell_curve
from store.errors import InputError
from store.files import as_table
from store.schema import BASELINES, PARAMETERS


def statement(curve: str, baseline: float | None) -> dict[str, pa.Table]:
    """A curve's latest statement holds, so a baseline can be given or changed at any time."""
    if baseline is None:
        return {}
    row = {"curve": curve, "baseline": baseline, "stated": datetime.now(UTC).replace(tzinfo=None)}
    return {"baselines": as_table([row], BASELINES)}


class Model(ABC):
    """A model with all its parameters set, which is one point on a curve."""

    name: str
    n: int
    k: float
    delta: float

    is_random = True
    needs_n = False  # whether its degrees depend on n, so that it has no limit without one
    of_network = False  # whether it is a real network, or a null of one
    exact_nodes = 10_000  # a larger graph's energy is estimated
    kept_nodes: ClassVar[float] = 20_000  # up to here, a stream's first graph keeps its nodes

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
    def groups(self) -> int:
        """How many its graphs' labels name, or about how many. 0 if they have none."""
        return 0

    @property
    def sampling_seconds(self) -> float:
        return 1.5e-8 * self.n * self.mean_degree

    def local_limit(self) -> LocalLimit:
        """The same at every point of the curve."""
        raise NoTheoryError(f"none has been derived for {self.name}")

    @property
    def columns(self) -> dict[str, Any]:
        """What each of the point's rows says of it."""
        named = {"curve": self.curve, "model": self.name, "delta": self.delta}
        return named | {"n": self.n, "k": self.k, "gamma": getattr(self, "gamma", None)}

    @property
    def records(self) -> dict[str, pa.Table]:
        """What the store must keep, by table, beside the curve's text."""
        long = [each for each in self.settings.values() if isinstance(each, Numbers) and each.long]
        rows = [{"id": each.spelling, "value": each.text} for each in long]
        return {"parameters": as_table(rows, PARAMETERS)} if rows else {}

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

    n: int = parameter("whole", "Nodes in all.")
    k: float = parameter("real", "The mean degree: edges at each node.")
    delta: float = parameter("real", AXES["delta"].help)

    axes: ClassVar[tuple[str, ...]] = tuple(AXES)  # all but delta are for two equal groups
    fixing_n: ClassVar[tuple[str, ...]] = ("n",)  # the parameters, any of which gives n

    def __post_init__(self) -> None:
        for name, each in self.parameters().items():
            object.__setattr__(self, name, each.checked(name, getattr(self, name)))
        self.check_sizes()

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {field.name: field.metadata["parameter"] for field in fields(cls) if field.metadata}

    @classmethod
    def options(cls) -> list[str]:
        """All that a study may give it."""
        return [*(name for name in cls.parameters() if name != "delta"), *cls.axes]

    @classmethod
    def required(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is MISSING]

    @classmethod
    def delta_from(cls, axis: str, k: Decimal, value: Decimal) -> float:
        if axis not in cls.axes:
            raise InputError(
                f"{axis} is for two equal groups, which {cls.name} need not have. Give delta."
            )
        return float(AXES[axis].delta(k, value))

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
    def baseline(self) -> Self | None:
        return self.at(0.0)

    def at(self, delta: float) -> Self:
        return replace(self, delta=delta)

    @property
    def group_sizes(self) -> NDArray[np.int64]:
        return np.full(2, self.n // 2)

    @property
    def groups(self) -> int:
        return len(self.group_sizes)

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
