"""The q leading eigenvectors of the non-backtracking matrix (Krzakala and others, 2013).

Summed over the edges at each node, its power method is x′ = A x - (D - 1) x₋, and a pair
solves (ν² - ν A + D - 1) x = 0. The bulk fills a disc of radius √ν1, where no polynomial
does better than the power.
"""

import math

import numpy as np

from compute.detection.spectral import adjacency_of, branching, grouped
from compute.solvers.kernels.lanes import WIDTH
from compute.solvers.leading.block import Block
from compute.solvers.leading.operator import Operator, Pairs
from ingest.graph import Array, Graph

MOST_STEPS = 400  # which lift an eigenvalue 3% outside the bulk over a million others
SETTLING = 20  # steps


def find(graph: Graph, q: int, rng: np.random.Generator) -> Array | None:
    """None if the graph does not branch."""
    a = adjacency_of(graph)
    if branching(a) <= 1:
        return None
    values, vectors = leading(a, q, rng)
    first = values.argmax()
    return grouped(a, vectors[:, first], np.delete(vectors, first, axis=1), rng)


def leading(a: Operator, count: int, rng: np.random.Generator, spare: int = 0) -> Pairs:
    """The real pairs of largest magnitude. Those that lie in the bulk do not converge."""
    excess, radius = np.maximum(a.strengths - 1, 0), math.sqrt(branching(a))
    block = Block(a, count + spare, rng, a.strengths[:, None])
    while True:
        basis, products = block.projected(excess)
        roots, turn = _ritz_pairs(products)
        values, turn = roots[:count].real, turn[:, :count]
        # The residual is a combination of x, A x and (D - 1) x.
        shares = np.array([values**2, -values, np.ones(len(values))])[:, None] * turn
        squares = np.sum(shares[:, None] * (products @ shares), axis=(0, 1, 2))
        # It is about ν² - ν1 times the error, as the two roots of each vector multiply to ν1.
        allowed = a.allowed_residual(0.0, values**2 - abs(values).max())
        if (abs(squares) <= allowed**2).all() or block.steps >= MOST_STEPS:
            return Pairs(values, block.vectors(basis @ turn))
        # A core of hubs has complex eigenvalues outside the bulk, which crowd out the real ones.
        if not spare and block.steps > SETTLING and abs(roots.imag).max() > 1.1 * radius:
            return leading(a, count, rng, spare=WIDTH)
        block.rotate(basis @ np.linalg.eigh(products[0, 1])[1])
        block.advance(excess / radius**2, radius, max(abs(values[0]) / radius, radius))


def _ritz_pairs(products: Array) -> tuple[Array, Array]:
    """Of the quadratic problem within the block. A complex pair comes after every real one."""
    size = products.shape[-1]
    companion = np.block(
        [[products[0, 1], -products[0, 2]], [np.eye(size), np.zeros((size, size))]]
    )
    values, vectors = np.linalg.eig(companion)
    turn = np.where(values.imag >= 0, vectors[:size].real, vectors[:size].imag)
    turn /= np.linalg.norm(turn, axis=0) + 1e-300
    # Each real vector has two roots, and the lesser lies within the bulk.
    is_lesser = values.real**2 < np.sum(turn * (products[0, 2] @ turn), axis=0)
    order = np.lexsort((-abs(values.real), np.where(values.imag != 0, 1, 2 * is_lesser)))
    return values[order], turn[:, order]
