"""The eigenvectors of largest magnitude, only as accurately as finding groups needs them."""

import numpy as np

from compute.solvers.leading import block, single
from compute.solvers.leading.operator import Operator, Pairs
from ingest.graph import Array

__all__ = ["Operator", "Pairs", "largest", "without_top"]

FEW = 4  # up to this many, finding them one after another is quicker


def largest(
    operator: Operator,
    count: int,
    rng: np.random.Generator,
    start: Array | None = None,
    top: bool = False,
) -> Pairs:
    """`count` pairs from either end of the spectrum, or with `top` from that end alone."""
    if count > FEW:
        return block.solve(operator, count, rng, start, top)
    values, vectors = np.empty(count), np.empty((count, operator.n), np.float32)
    guesses = [] if start is None else [*start.T]
    for at in range(count):
        guess = guesses[at] if at < len(guesses) else operator.random(rng, 1)[:, 0]
        values[at], vectors[at] = single.solve(operator, guess, top)
        operator = operator.deflated(values[at], vectors[at], top)
    return Pairs(values, vectors.T)


def without_top(operator: Operator, guess: Array) -> tuple[Operator, Array]:
    """The operator less its top pair, which tells nothing of groups, and that vector.

    A positive guess cannot miss it.
    """
    value, vector = single.solve(operator, guess, True)
    return operator.deflated(value, vector, True), vector
