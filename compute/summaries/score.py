"""One method's scores on a graph that is replayed for it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from compute.detection import METHODS, belief_propagation, own
from compute.detection.belief_propagation import Truth
from compute.detection.blocks import Blocks
from compute.detection.scoring import Labelled
from compute.summaries.extra import Replay
from ingest.functions.user import Given, UserFunction
from ingest.graph import Array, Graph
from ingest.jit import stopwatch
from ingest.models import Model
from ingest.models.blocks import BlockModel
from ingest.models.stubs import shuffled
from store.errors import InputError, unknown

BUILT_IN = "built-in"
MOST_GROUPS = 1000  # that a method which is told their number can seek
VECTOR_BYTES, MESSAGE_BYTES = 32, 4  # for each group, of a node and of an edge's end


@dataclass(frozen=True)
class Score:
    name: str
    function: UserFunction | None = None

    table: ClassVar[str] = "scores"
    dense: ClassVar[bool] = False

    @classmethod
    def of(cls, given: Given, name: str | None, folder: Path) -> Self:
        if isinstance(given, str) and ":" not in given:
            if given.endswith(".py"):
                raise InputError(f"{given} is a file. Name its function too: {given}:FUNCTION.")
            if (spelt := re.sub("[- ]", "_", given.strip().lower())) not in METHODS:
                raise unknown("method", given, [*METHODS, "your own module:function"])
            return cls(spelt)
        name = name or ("unnamed" if getattr(given, "__name__", "") == "<lambda>" else None)
        own.count_parameter(function := UserFunction.of(given, name, [folder]))
        return cls(function.name, function)

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.function.code if self.function else BUILT_IN

    @property
    def title(self) -> str:
        return f"method {self.name}"

    @property
    def _is_told(self) -> bool:
        """Whether it is a built-in method that seeks the true number of groups."""
        return not self.function and self.name != "leiden"

    @property
    def takes_count(self) -> bool:
        return bool(own.count_parameter(self.function)) if self.function else self._is_told

    @property
    def _passes_messages(self) -> bool:
        return not self.function and METHODS[self.name] is belief_propagation.find

    def require_fit(self, point: Model) -> None:
        if point.groups < 2:
            raise InputError(
                f"{point.name} gives no true groups to score a method against. "
                "Have it return a pair: the graph, and labels that name two groups or more."
            )
        if self._is_told and point.groups > MOST_GROUPS:
            raise InputError(
                f"{point.curve} has about {point.groups:,} groups, and {self.name} seeks up to "
                f"{MOST_GROUPS:,}. Use fewer groups, or leiden or a method of your own."
            )

    def seconds(self, point: Model) -> float:
        """Roughly, near the threshold."""
        entries, q = point.n * (4 + point.mean_degree), point.groups
        if not self._is_told:
            return 1e-3 + 5e-7 * entries
        each = 4e-8 * min(q - 1, 3 + q / 4) + (3e-8 * (3 + q) if self._passes_messages else 0)
        return 1e-3 + each * entries * max(point.n / 1e5, 1) ** 0.3

    def bytes(self, point: Model) -> float:
        messages = MESSAGE_BYTES * point.mean_degree if self._passes_messages else 0
        return point.n * max(point.groups - 2, 0) * (VECTOR_BYTES + messages) * self._is_told

    def row(self, replay: Replay) -> dict[str, Any]:
        graph, rng = replay.graph(), replay.stream("scores")
        row: dict[str, Any] = dict(zip(("method", "code"), self.key, strict=True))
        if len(graph.groups) < 2:
            return row
        # A model lists its nodes group by group, which would give them away.
        order = shuffled(rng, np.arange(graph.n, dtype=np.int32))
        labelled, graph = Labelled.of(graph, order), graph.renumbered(order)
        truth = self._truth(replay.point, order)
        with stopwatch() as seconds:
            found = self.find(graph, labelled.groups, rng, truth)
        if found is None:
            found = np.zeros(len(order), np.int32)
        return row | {
            "overlap": labelled.overlap(found),
            "ami": labelled.adjusted_mutual_information(found),
            "groups_found": int(np.count_nonzero(np.bincount(found[labelled.linked]))),
            "seconds": seconds(),
            "true_parameters": truth is not None,
        }

    def _truth(self, point: Model, order: Array) -> Truth | None:
        if self.key != ("belief_propagation", BUILT_IN) or not isinstance(point, BlockModel):
            return None
        theta = point.theta
        model = Blocks.of(point.group_sizes / point.n, point.n * point.probabilities[0])
        return Truth(model, np.ones(point.n) if theta is None else theta[order])

    def find(
        self, graph: Graph, q: int, rng: np.random.Generator, truth: Truth | None = None
    ) -> Array | None:
        if self.function:
            return own.find(self.function, graph, q, rng)
        if not graph.adjacency.nnz:
            return None
        if truth:
            return belief_propagation.find(graph, q, rng, truth)
        return METHODS[self.name](graph, q, rng)
