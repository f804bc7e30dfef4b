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

NAMES = ("name", "label", "id")  # the first such attribute that tells all nodes apart names them
WEIGHTS = (
    *("weight", "weights", "value", "count", "strength", "w"),
    *("tie", "freq", "frequency", "combined_score"),
)
ROUNDING = 1e-5  # relative, as between numbers that were printed to six digits
_INVISIBLE = dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f"), " ")
_INVISIBLE |= dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"), "")


@dataclass
class Arcs:
    names: Sequence[Any]
    sources: NDArray[Any]
    targets: NDArray[Any]
    weights: NDArray[np.float64] | None = None  # NaN where one is not a number
    lines: NDArray[Any] | None = None  # where each arc stands
    attributes: dict[str, list[Any]] = field(default_factory=dict)  # of the nodes
    notes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # of the arcs, which could be their weights
    ordered: bool = True  # whether the source lists its nodes, and `names` keeps that order

    def simple(self) -> csr_array:
        pairs = distinct_pairs(self.sources, self.targets)
        return Graph.from_edges(len(self.names), pairs).adjacency

    def weighted(self, origin: str) -> csr_array:
        """Weights of repeated arcs add up, and so do the two directions unless they only mirror."""
        weights, n = self.weights, len(self.names)
        assert weights is not None
        if (bad := ~((weights >= 0) & (weights < 1e100)) & (self.sources != self.targets)).any():
            at = int(bad.argmax())
            place = f", line {self.lines[at]}" if self.lines is not None else ""
            ends = " and ".join(repr(self.names[end[at]]) for end in (self.sources, self.targets))
            raise InputError(
                f"{origin}{place}: the weight between {ends} is negative or not a plain number. "
                "Write it like 1234.5, or leave the weights out."
            )
        keep = (self.sources != self.targets) & (weights > 0)
        matrix = csr_array((weights[keep], (self.sources[keep], self.targets[keep])), shape=(n, n))
        if (result := symmetrised(matrix)) is None:
            if matrix.multiply(matrix.T).nnz:
                self.notes.append("Added up the weights of the two directions.")
            result = csr_array(matrix + matrix.T)
        result.sort_indices()
        return result


def symmetrised(matrix: csr_array) -> csr_array | None:
    """The mean of a matrix and its transpose, or None if they differ by more than rounding."""
    gap = abs(matrix - matrix.T)
    if not gap.count_nonzero():
        return matrix
    # What should have cancelled to 0 is left at the last digit of the largest entries.
    noise = 1e-15 * abs(matrix.data[np.isfinite(matrix.data)]).max(initial=0)
    if (gap - ROUNDING * abs(matrix + matrix.T) / 2).max() > noise:
        return None
    return csr_array(matrix / 2 + matrix.T / 2)


def as_text(value: Any) -> str | None:
    """A name or label. Parsers give 3.0 for 3, and NaN or nothing for one that is missing."""
    if isinstance(value, float):
        return None if np.isnan(value) else repr(float(value)).removesuffix(".0")
    text = "" if value is None else str(value)
    if not text.isascii():  # a space or an accent can be encoded in several ways
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.strip() or None
