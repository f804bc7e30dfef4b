"""Extreme eigenpairs of a sparse symmetric matrix less a rank-one term, in O(edges) memory."""

import copy
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.sparse import csr_array

from compute.machine import HISTORY_BYTES
from compute.solvers.kernels.band import Array
from compute.solvers.kernels.lanczos import KEPT, advance, load_lane, settle
from compute.solvers.kernels.lanes import QUAD, aligned_zeros
from compute.solvers.kernels.product import Pattern, lay_out
from compute.solvers.kernels.tridiagonal import top_pair

TOLERANCE = 7e-5  # on each residual, and so on each eigenvalue
MAX_STEPS = 50_000
# A long path's top eigenvalues lie so close that telling their vectors apart takes as many steps
# as it has nodes. Past this much work, in steps and in matrix entries, only the values are sought.
VECTOR_STEPS, VECTOR_WORK = (4_000, 30_000), 2e9
FEWEST_KEPT_STEPS = 100
TEST_COST = 2_000  # of testing convergence, in matrix entries multiplied, for each step so far

_scratch = threading.local()


def scratch() -> Array:
    """Bytes for Lanczos vectors. They are reused, since touching fresh ones costs a step."""
    if not hasattr(_scratch, "bytes"):
        _scratch.bytes = np.empty(HISTORY_BYTES, np.uint8)
    return _scratch.bytes


@dataclass(frozen=True)
class Lane:
    """One run, on A - u uᵀ from `start`. It seeks the top eigenvalue, and perhaps more."""

    u: Array
    start: Array
    bottom: bool = False
    vector: bool = False


@dataclass
class Ritz:
    """An eigenvalue, and its eigenvector in the Lanczos basis and then, if sought, on the nodes."""

    value: float
    y: Array
    vector: Array | None = None
    crowded: bool = False  # whether the vector may still be a mix of those of nearby eigenvalues


class Krylov:
    """A matrix laid out for the kernel. Each eigenvalue's residual is under `tolerance`."""

    def __init__(self, matrix: csr_array, precision: str, tolerance: float) -> None:
        self._precision, self._tolerance = precision, tolerance
        self._number, self._matrix = lay_out(matrix, precision)
        self._step_cost = matrix.nnz + 8 * matrix.shape[0]

    def solve(self, lanes: Sequence[Lane]) -> dict[tuple[int, int], Ritz]:
        """The Ritz pairs by lane and end: 1 for the top and -1 for the bottom."""
        run = _Run(self._matrix, self._number, lanes, self._precision, self._tolerance / 2)
        history = self._history()
        fork = None  # the run as it was when the history filled up
        # A row an eigenvalue: its lane, its end, whether its vector is sought, and its last step.
        pairs = np.array(
            [
                (at, end, lane.vector and end == 1, 0)
                for at, lane in enumerate(lanes)
                for end in (1, -1)[: 1 + lane.bottom]
            ]
        )
        waiting, tolerance = True, self._tolerance
        patience = np.clip(VECTOR_WORK / self._step_cost, *VECTOR_STEPS)
        while waiting:
            # Balance the cost of testing against that of the steps taken past the end.
            balanced = (20 + run.steps) * math.sqrt(TEST_COST / self._step_cost)
            steps = min(math.ceil(balanced), 8 + run.steps // 6)
            if run.steps + steps > MAX_STEPS:
                raise np.linalg.LinAlgError(f"Lanczos did not converge in {MAX_STEPS} steps")
            if run.steps + steps > len(history) and fork is None:
                history, fork = history[: run.steps], run.copy()
            unkept = np.empty((steps, KEPT, 0), history.dtype)
            run.advance(history[run.steps :][:steps] if fork is None else unkept)
            state = run.alphas, run.norms, run.spent, run.steps
            if run.steps > patience:
                pairs[:, 2], tolerance = False, TOLERANCE
            waiting = settle(pairs, *state, steps, tolerance)

        found = {}
        for lane, end, _, m in pairs.tolist():
            value, _, y = top_pair(end * run.alphas[:m, lane], run.norms[1:m, lane].copy())
            found[lane, end] = Ritz(end * value, y, crowded=m > patience)
        sought = {at: found[at, 1] for at, lane in enumerate(lanes) if lane.vector}
        self._assemble(run, sought, history, fork)
        return found

    def count_above(self, level: float, start: Array, steps: int) -> int:
        """At least this many eigenvalues exceed `level`.

        Each Ritz value has one within its residual, and disjoint intervals hold different ones.
        """
        lane = Lane(np.zeros(len(start)), start)
        run = _Run(self._matrix, self._number, [lane], self._precision, self._tolerance)
        run.advance(np.empty((steps, KEPT, 0), self._precision))
        m = min(steps, run.spent[0])
        values, y = scipy.linalg.eigh_tridiagonal(run.alphas[:m, 0], run.norms[1:m, 0])
        radii, count = run.norms[m, 0] * abs(y[-1]) + self._tolerance, 0
        for high, low in sorted(zip(values + radii, values - radii, strict=True)):
            if low > level:
                count, level = count + 1, high
        return count

    def _assemble(
        self, run: "_Run", sought: dict[int, Ritz], history: Array, fork: "_Run | None"
    ) -> None:
        """Sum the Lanczos vectors: from the history, and past it by taking the steps again."""
        steps = max(len(ritz.y) for ritz in sought.values())
        shares = np.zeros((KEPT, steps), self._precision)
        for lane, ritz in sought.items():
            shares[lane, : len(ritz.y)] = ritz.y / run.norms[: len(ritz.y), lane]
        kept = min(steps, len(history))
        total = np.array([shares[lane, :kept] @ history[:kept, lane] for lane in range(KEPT)])
        if fork is not None:
            one = np.empty_like(total)
            for share in shares.T[kept:]:
                fork.advance(one[None])
                one *= share[:, None]
                total += one
        for lane, ritz in sought.items():
            ritz.vector = total[lane, self._number].astype(float)
            ritz.vector /= np.linalg.norm(ritz.vector)

    def _history(self) -> Array:
        shape = KEPT, len(self._number)
        size = math.prod(shape) * np.dtype(self._precision).itemsize
        steps = HISTORY_BYTES // size if HISTORY_BYTES // size >= FEWEST_KEPT_STEPS else 0
        return scratch()[: steps * size].view(self._precision).reshape(steps, *shape)


class _Run:
    """The state of the recurrence. Lanes that are not asked for stay zero."""

    def __init__(
        self,
        matrix: Pattern,
        number: Array,
        lanes: Sequence[Lane],
        precision: str,
        breakdown: float,
    ) -> None:
        self._matrix, self.breakdown = matrix, breakdown
        self.steps, self._along = 0, np.zeros(QUAD)
        self.alphas, self.norms = np.empty((2, MAX_STEPS + 1, QUAD))
        self.norms[0] = 0
        # The step at which a lane exhausted an invariant subspace, if it has.
        self.spent = np.full(QUAD, MAX_STEPS + 1)
        self._vectors = aligned_zeros((3, len(number), QUAD), precision)
        for at, lane in enumerate(lanes):
            self._along[at] = load_lane(self._vectors, number, at, lane.start, lane.u)
            self.norms[0, at] = 1

    def copy(self) -> "_Run":
        """It shares the coefficients, which it will write again to the last bit."""
        twin = copy.copy(self)
        twin._vectors, twin._along = self._vectors.copy(), self._along.copy()
        return twin

    def advance(self, history: Array) -> None:
        state = self._vectors, self.norms, self.alphas, self._along, self.spent, self.steps
        starts, columns, weights = self._matrix
        advance(starts, columns, weights, *state, history, self.breakdown)
        self.steps += len(history)
        if not math.isfinite(self.norms[self.steps].sum()):
            raise np.linalg.LinAlgError("Lanczos overflowed")
