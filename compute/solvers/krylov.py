"""Extreme eigenpairs of a sparse symmetric matrix by block Lanczos, in O(edges) memory."""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from compute.machine import HISTORY_BYTES
from compute.solvers.kernels.lanczos import RING, add_blocks, advance
from compute.solvers.kernels.lanes import QUAD, aligned_empty, aligned_zeros
from compute.solvers.kernels.product import Pattern
from compute.solvers.kernels.ritz import ABSENT, TOLERANCE, fill_band, top_pair
from ingest.graph import Array

MAX_STEPS = 25_000
# A long path's top eigenvalues lie so close that telling their vectors apart takes a step for every
# few nodes. Past this much work, in steps and in matrix entries, only the values are sought.
VECTOR_STEPS, VECTOR_WORK = (2_000, 15_000), 1e9
TEST_COST = 500  # of testing convergence, in matrix entries multiplied, for each step so far
FOLDS = 28  # near its end, a residual falls e-fold in this part of the steps so far

_scratch = threading.local()


def scratch() -> Array:
    """Bytes for Lanczos vectors. They are reused, since touching fresh ones costs a step."""
    if not hasattr(_scratch, "bytes"):
        _scratch.bytes = aligned_empty((HISTORY_BYTES,), np.uint8)
    return _scratch.bytes


class Border(NamedTuple):
    """The known vector's row, put before those of T, and a change to the start's."""

    diagonal: float = ABSENT
    link: float = 0.0
    change: float = 0.0
    size: float = 0.0  # of the terms in these, which sets their rounding


class End(NamedTuple):
    """The top of ±T, where T is the matrix in the Lanczos basis."""

    sign: float = 1.0
    border: Border = Border()
    for_vector: bool = False  # whether the vector must converge, and not only the value
    is_sure: bool = False  # whether the start is known to have a share of that vector


class Ritz(NamedTuple):
    """The top of ±T, and its eigenvector y in the Lanczos basis."""

    value: float
    y: Array
    gap: float  # at least this far above the next eigenvalue of ±T
    is_simple: bool  # whether the vector was sought, and is told apart from all others


@lru_cache(maxsize=1)
def _random_block(n: int, rows: int) -> Array:
    """Fixed, so that a graph always gives the same row."""
    block = np.random.default_rng(0).standard_normal((rows, QUAD), np.float32)
    block[n:] = 0
    return block


class Lanczos:
    """A run from four random vectors, or three and a `start`.

    It is orthogonal to a `known` unit eigenvector, or else on the matrix `less` u uᵀ for a given u.
    Every vector has its nodes in the pattern's order. Runs in one thread share their memory, so
    each must be finished with before the next is made.
    """

    def __init__(
        self,
        matrix: Pattern,
        precision: str,
        tolerance: float,
        start: Array | None = None,
        known: Array | None = None,
        less: Array | None = None,
    ) -> None:
        self._matrix, self._tolerance, self._n = matrix, tolerance, len(matrix.starts) - 1
        self._rounding = float(np.finfo(precision).eps)
        self._step_cost = len(matrix.columns) + 12 * self._n
        self._alphas, self._betas = np.empty((2, MAX_STEPS + 2, QUAD, QUAD))
        self._blocks = blocks = _room(rows := QUAD * math.ceil(self._n / QUAD), precision)
        self._u, self._is_known = np.zeros(rows, precision), less is None
        blocks[0], blocks[1] = 0, _random_block(self._n, rows)
        if start is not None:
            blocks[1, : self._n, 0] = start
        if (u := known if less is None else less) is not None:
            self._u[: self._n] = u
        self._advance(0, 1)
        self._steps = 0

    @property
    def start_length(self) -> float:
        """Of the part of the start that is orthogonal to the known vector."""
        return float(self._betas[1, 0, 0])

    def _advance(self, first: int, last: int) -> None:
        state = self._u, self._is_known, self._blocks, self._alphas, self._betas
        starts, columns, weights = self._matrix
        advance(starts, columns, weights, *state, first, last, self._tolerance / 4)

    def _reach(self, steps: int) -> None:
        if steps > MAX_STEPS:
            raise np.linalg.LinAlgError(f"Lanczos did not converge in {MAX_STEPS} steps")
        if steps > self._steps:
            self._advance(self._steps + 1, steps + 1)
        self._steps = steps
        if not math.isfinite(self._betas[steps + 1, 0, 0]):
            raise np.linalg.LinAlgError("Lanczos overflowed")

    @property
    def is_patient(self) -> bool:
        """Whether vectors are still sought."""
        fewest, most = VECTOR_STEPS
        return self._steps <= min(max(VECTOR_WORK / self._step_cost, fewest), most)

    def _test(self, end: End, steps: int) -> tuple[float, Ritz]:
        """The pair after so many steps, with its residual over what is allowed."""
        wanted = (self._tolerance, end.for_vector) if self.is_patient else (TOLERANCE, False)
        matrix = self._alphas, self._betas, steps, end.sign, *end.border
        found = top_pair(*matrix, *wanted, self._rounding, 0 if end.is_sure else self._n)
        return found[0], Ritz(*found[1:])

    def converge(self, end: End) -> Ritz:
        """Take any further steps that it needs."""
        # Balance the cost of testing against that of the steps taken past the end.
        slack = min(math.sqrt(TEST_COST / self._step_cost) / 2, 0.15)
        self._reach(m := self._steps or (2 if end.is_sure else 10))
        while (found := self._test(end, m))[0] > 1:
            self._reach(m := m + 1 + int((m + 8) * (slack + math.log(found[0]) / FOLDS)))
        pair = found[1]
        if end.for_vector and self.is_patient and not pair.is_simple:
            # Soon after a pair converges, a ghost of it forms. Before that, its gap may be seen.
            for earlier in range(m - 1, 0, -(1 + m // 128)):
                excess, other = self._test(end, earlier)
                if excess <= 1 and other.is_simple:
                    return other
        return pair

    def vectors(self, pairs: Sequence[Ritz]) -> Array:
        """A block with each pair's vector, less any part of the known one.

        Steps whose blocks were not kept are taken again.
        """
        shares = np.zeros((self._steps, QUAD, QUAD))
        for lane, pair in enumerate(pairs):
            shares.reshape(-1, QUAD)[: len(pair.y) - 1, lane] = pair.y[1:]
        total = aligned_zeros(self._blocks.shape[1:], self._blocks.dtype)
        kept = min(self._steps + 1, len(self._blocks) - RING)
        add_blocks(total, self._blocks, shares, 1, kept)
        for m in range(kept, self._steps + 1):
            self._advance(m - 1, m)
            add_blocks(total, self._blocks, shares, m, m + 1)
        return total

    def count_above(self, level: float, steps: int) -> int:
        """At least this many eigenvalues exceed `level`.

        Each Ritz value has one within its residual, and disjoint intervals hold different ones.
        """
        self._reach(steps)
        band = fill_band(self._alphas, self._betas, steps, 1.0)[0][1:]
        lower = sum(np.diag(band[: len(band) - k, k], -k) for k in range(QUAD + 1))
        values, y = np.linalg.eigh(np.where(lower > ABSENT, lower, level - 1))
        radii = np.linalg.norm(self._betas[steps + 1] @ y[-QUAD:], axis=0) + self._tolerance
        count = 0
        for high, low in sorted(zip(values + radii, values - radii, strict=True)):
            if low > level:
                count, level = count + 1, high
        return count


def _room(rows: int, precision: str) -> Array:
    """For as many blocks as fit in the scratch bytes, or else for the fewest that will do."""
    size, fewest = rows * QUAD * np.dtype(precision).itemsize, 2 + RING
    if (count := HISTORY_BYTES // size) < fewest:
        return aligned_empty((fewest, rows, QUAD), precision)
    return scratch()[: count * size].view(precision).reshape(count, rows, QUAD)
