"""A user's own model: a function of a random generator and named parameters."""

import time
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ingest.convert import as_graph
from ingest.functions.seeding import seeded
from ingest.functions.user import UserFunction
from ingest.graph import Graph
from ingest.models.base import Model, statement
from store.errors import InputError, UserError


class _Trial(NamedTuple):
    n: int
    strength: float
    degree: float
    groups: int
    seconds: float


class Custom(Model):
    """`axis` names the parameter that plays the part of delta, if there is one.

    `stated` is its value where there are no groups, if the user has said. Otherwise only a
    parameter that is called delta has such a value, which is 0.
    """

    def __init__(
        self,
        function: UserFunction,
        parameters: dict[str, Any],
        axis: str | None,
        delta: float,
        stated: float | None = None,
    ) -> None:
        self.function, self.parameters, self.axis, self.stated = function, parameters, axis, stated
        self.name, self.delta = function.name, float(delta) + 0.0

    def at(self, delta: float) -> Self:
        return type(self)(self.function, self.parameters, self.axis, delta, self.stated)

    def known_as(self, name: str, code: str) -> Self:
        """On the curve that its function had under another name or hash."""
        function = replace(self.function, name=name, code=code)
        return type(self)(function, self.parameters, self.axis, self.delta, self.stated)

    @property
    def settings(self) -> dict[str, Any]:
        first = {key: self.parameters[key] for key in ("n", "k") if key in self.parameters}
        ordered = first | dict(sorted(self.parameters.items()))
        axis = {} if self.axis == "delta" else {"axis": self.axis or ""}
        return ordered | axis | {"code": self.function.code}

    @property
    def baseline(self) -> Self | None:
        if self.stated is None and self.axis not in ("delta", None):
            return None
        return self if self.delta == (self.stated or 0) else self.at(self.stated or 0)

    @property
    def records(self) -> dict[str, pa.Table]:
        return statement(self.curve, self.stated)

    @property
    def columns(self) -> dict[str, Any]:
        n, k, gamma = (
            value if type(value := self.parameters.get(key)) in (int, float) else None
            for key in ("n", "k", "gamma")
        )
        named = {"curve": self.curve, "model": self.name, "delta": self.delta}
        return named | {"n": n if isinstance(n, int) else None, "k": k, "gamma": gamma}

    @cached_property
    def _trial(self) -> _Trial:
        """Plans and histograms go by one graph."""
        start, graph = time.perf_counter(), self._trial_graph()
        strength = float(f"{graph.strengths.mean():.3g}")
        degree, groups = 2 * graph.edges / graph.n, len(graph.groups)
        return _Trial(graph.n, strength, degree, groups, time.perf_counter() - start)

    def _trial_graph(self) -> Graph:
        try:
            return self.realize("trial", 0, 0)
        except UserError as error:
            raise error.at(
                f"a trial graph of {self.curve}, {self.axis or 'delta'} {self.delta:g}"
            ) from None

    n = property(lambda self: self._trial.n)
    k = property(lambda self: self._trial.strength)
    mean_degree = property(lambda self: self._trial.degree)
    groups = property(lambda self: self._trial.groups)
    sampling_seconds = property(lambda self: self._trial.seconds)

    def require_repeatable(self) -> None:
        one, two = self._trial_graph().adjacency, self._trial_graph().adjacency
        if one.shape != two.shape or (one - two).count_nonzero():
            raise InputError(
                f"{self.name} gave two different graphs from one seed, so its rows could not be "
                "replayed. Take every random number from the generator that it is passed."
            )

    def sample(self, rng: np.random.Generator) -> Graph:
        given = self.parameters | ({self.axis: self.delta} if self.axis else {})
        # A whole number arrives as an int, since it may be a size or a count.
        given = {k: int(v) if isinstance(v, float) and v % 1 == 0 else v for k, v in given.items()}
        with seeded(rng):
            made = self.function(rng, **given)
        try:
            return as_graph(*made) if isinstance(made, tuple) and len(made) == 2 else as_graph(made)
        except InputError as error:
            raise UserError(f"{self.name} did not return a graph. {error}") from None
