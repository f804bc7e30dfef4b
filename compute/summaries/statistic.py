"""A user's own statistic: a function of a graph, or of its spectrum."""

import math
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from compute.solvers.dense import Spectrum
from compute.summaries.extra import Replay
from ingest.functions.user import Given, UserFunction
from ingest.graph import Graph
from ingest.models import Model
from store.errors import InputError, UserError

SPECTRUM = ("spectrum", "eigenvalues")  # a first parameter of this name is given the eigenvalues
LARGE_GRAPH = 2000  # nodes; a task holds one such graph however quick the function is


@dataclass(frozen=True)
class Statistic:
    function: UserFunction
    call_seconds: float = field(default=1.0, compare=False)  # which sizes the tasks

    table: ClassVar[str] = "statistics"

    @classmethod
    def of(cls, given: Given, name: str | None, folder: Path) -> Self:
        function = UserFunction.of(given, name, [folder])
        try:
            function.signature.bind(None)
        except TypeError:
            raise InputError(
                f"{function.name} must take one argument. Name it graph, or spectrum."
            ) from None
        return cls(function)

    @property
    def key(self) -> tuple[str, str]:
        return self.function.name, self.function.code

    @property
    def title(self) -> str:
        return f"statistic {self.function.name}"

    @property
    def dense(self) -> bool:
        return self.function.parameters[0] in SPECTRUM

    def seconds(self, point: Model) -> float:
        return self.call_seconds

    def bytes(self, point: Model) -> float:
        return 0

    def timed(self, point: Model) -> Self:
        if point.n > LARGE_GRAPH:
            return self
        argument = self._argument(point.realize("trial", 0, 0))
        start = time.perf_counter()
        try:
            self.function(argument)
        except UserError:  # a stored row will show this, and can be replayed
            return self
        return replace(self, call_seconds=time.perf_counter() - start)

    def _argument(self, graph: Graph) -> Any:
        if self.dense:
            return Spectrum(graph.adjacency, graph.strengths, "float64").eigenvalues()
        return graph

    def row(self, replay: Replay) -> dict[str, Any]:
        """None and NaN mean that the statistic is undefined for this graph."""
        name, value = self.function.name, self.function(self._argument(replay.graph()))
        if value is not None:
            if np.shape(value) or np.asarray(value).dtype.kind not in "biuf" or math.isinf(value):
                raise UserError(f"{name} gave {value!r:.80}. Return one finite number, or None.")
            value = None if math.isnan(value) else float(value)
        return {"statistic": name, "code": self.function.code, "value": value}
