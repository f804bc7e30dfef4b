"""A block model's parameters, and their likeliest values given the edges between its groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ingest.graph import Array

FLOOR = 1e-6  # of the mean affinity. At 0, one edge could rule a group out for good
LEAST_MASS = 0.1  # in mean nodes. The affinity of a group that empties would grow without end


@dataclass(frozen=True, eq=False)
class Blocks:
    """The groups' shares, and c_ab = n p_ab.

    A planted c is `outside` + diag(`inside`), and costs q a message. A full `matrix` costs q².
    """

    prior: Array
    inside: Array
    outside: float
    matrix: Array | None = None

    @classmethod
    def of(cls, prior: Array, c: Array) -> Self:
        c = np.maximum(c, FLOOR * (prior @ c @ prior))
        between = c[~np.eye(len(c), dtype=bool)]
        planted = np.allclose(between, between[0], rtol=1e-12, atol=0)
        return cls(prior, c.diagonal() - between[0], float(between[0]), None if planted else c)

    @classmethod
    def fitted(cls, sizes: Array, mass: Array, ends: Array, total: float, shared: bool) -> Self:
        """From each group's nodes, its Σθ on each side, and the `total` edge ends.

        `ends` has those that join each pair of groups. If it has only those within each, c is
        planted; and if `shared`, every group then keeps the same share of its edges inside.
        """
        n, mass = sizes.sum(), np.maximum(mass, LEAST_MASS)
        prior, pairs = np.maximum(sizes / n, 1e-12), mass.T @ mass[::-1] / n
        if ends.ndim == 2:
            return cls.of(prior, (ends + ends.T) / 2 / pairs)
        within, floor = pairs.diagonal(), FLOOR * total / n
        outside = max((total - ends.sum()) / max(pairs.sum() - within.sum(), 1e-9), floor)
        excess = ends - outside * within
        if shared:
            excess = excess.sum() * mass.sum(axis=0) / mass.sum()
        return cls(prior, np.maximum(excess / within, floor - outside), outside)

    @cached_property
    def affinity(self) -> Array:
        return self.outside + np.diag(self.inside) if self.matrix is None else self.matrix
