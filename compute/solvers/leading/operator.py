"""The matrices whose eigenvectors show groups: A, scaled and shifted, less a few of its pairs."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from compute.solvers.kernels.product import Pattern, lay_out
from ingest.graph import Array

ANGLE = 0.1  # the bound on a vector's error. The overlap moves by under half its square
CROWDED = 0.004  # eigenvalues nearer than this, relatively, need not be told apart
MOST_STEPS = 3000
LARGE = 10**6  # the work from which that angle is allowed in full


class Pairs(NamedTuple):
    """Eigenvalues, the strongest first, and a column for each."""

    values: Array
    vectors: Array


@dataclass(frozen=True, eq=False)
class Operator:
    """M = ±W⁻¹ A + diag(diagonal) - Σ λ v vᵀ W, which is symmetric in the product xᵀ W y.

    W is diagonal. Every vector has its nodes in the kernel's order, until `on_nodes` undoes that.
    """

    number: Array  # each node's place in that order
    pattern: Pattern
    strengths: Array
    metric: Array  # W
    diagonal: Array
    removed: Pairs  # λ, and a row for each v
    sign: int = 1

    @classmethod
    def adjacency(cls, matrix: csr_array, strengths: Array) -> Self:
        number, pattern = lay_out(matrix, "float32")
        n = len(number)
        ordered, ones, zeros = np.empty(n, np.float32), *np.array([np.ones(n), np.zeros(n)], "f4")
        ordered[number] = strengths
        nothing = Pairs(np.empty(0, np.float32), np.empty((0, n), np.float32))
        return cls(number, pattern, ordered, ones, zeros, nothing)

    @property
    def n(self) -> int:
        return len(self.number)

    @cached_property
    def floor(self) -> float:
        """No eigenvalue is lower, by Gershgorin's theorem."""
        return float((self.diagonal - self.strengths / self.metric).min())

    @property
    def work(self) -> int:
        """Of one product, in matrix entries."""
        return len(self.pattern.columns) + 4 * self.n

    def allowed_residual(self, value: Array | float, gap: Array | float) -> Array:
        """A residual over the gap to the unwanted eigenvalues bounds the angle (Davis and Kahan).

        In a small graph each node counts for more, and steps are cheap.
        """
        strictness = np.clip(self.work / LARGE, 0.01, 1)
        return ANGLE * np.maximum(strictness * gap, CROWDED * np.abs(value))

    def less(self, value: float, vector: Array) -> Self:
        values, vectors = self.removed
        removed = Pairs(
            np.append(values, np.float32(value)), np.vstack([vectors, vector], dtype="f4")
        )
        return replace(self, removed=removed)

    def deflated(self, value: float, vector: Array, top: bool) -> Self:
        """Hotelling's deflation moves a pair to 0, or for a search of the top to the mean."""
        return self.less(value - (float(self.diagonal.mean()) if top else 0), vector)

    def random(self, rng: np.random.Generator, columns: int) -> Array:
        bits = np.frombuffer(rng.bytes(self.n * columns), np.int8)
        return bits.reshape(self.n, columns) + np.float32(0.5)

    def unit(self, vector: Array) -> Array:
        vector = vector.astype(np.float32, copy=False)
        return vector / np.float32(math.sqrt(vector @ (self.metric * vector)) or 1)

    def on_nodes(self, vectors: Array) -> Array:
        return np.take(vectors, self.number, axis=0)
