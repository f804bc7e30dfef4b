"""What a file or another library's graph says, and the convention that makes it undirected."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ingest.graph import Graph, distinct_pairs
from store.errors import InputError


@dataclass
class Arcs:
    names: Sequence[Any]
    sources: NDArray[Any]
    targets: NDArray[Any]
    weights: NDArray[np.float64] | None = None  # NaN where one is not a number
    lines: NDArray[Any] | None = None  # where each arc stands
    attributes: dict[str, list[Any]] = field(default_factory=dict)  # of the nodes
    notes: list[str] = field(default_factory=list)
    guess: str | None = None  # the column taken for the weights, if nothing says that it holds them

    def simple(self) -> csr_array:
        pairs = distinct_pairs(self.sources, self.targets)
        return Graph.from_edges(len(self.names), pairs).adjacency

    def weighted(self, origin: str) -> csr_array:
        """Weights of repeated arcs add up, and so do the two directions unless they only mirror."""
        weights, n = self.weights, len(self.names)
        assert weights is not None
        if (bad := ~((weights >= 0) & (weights < 1e100))).any():
            at = int(bad.argmax())
            place = f", line {self.lines[at]}" if self.lines is not None else ""
            ends = " and ".join(repr(self.names[end[at]]) for end in (self.sources, self.targets))
            raise InputError(
                f"{origin}{place}: the weight between {ends} is negative or not a plain number. "
                "Write it like 1234.5, or leave the weights out."
            )
        keep = (self.sources != self.targets) & (weights > 0)
        matrix = csr_array((weights[keep], (self.sources[keep], self.targets[keep])), shape=(n, n))
        if (matrix - matrix.T).count_nonzero():
            if matrix.multiply(matrix.T).nnz:
                self.notes.append("Added up the weights of the two directions.")
            matrix = csr_array(matrix + matrix.T)
        matrix.sort_indices()
        return matrix


def as_text(value: Any) -> str | None:
    """A name or label. Parsers give 3.0 for 3, and NaN or nothing for one that is missing."""
    if isinstance(value, float):
        return None if np.isnan(value) else repr(value).removesuffix(".0")
    return None if value is None else unicodedata.normalize("NFC", str(value).strip()) or None
