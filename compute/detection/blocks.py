"""A block model's parameters, and their likeliest values given the edges between its groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from compute.solvers.kernels.band import Array

FLOOR = 1e-6  # of the mean affinity. At 0, one edge could rule a group out for good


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
    def fitted(cls, sizes: Array, mass: Array, ends: Array, total: float, n: int) -> Self:
        """From each group's nodes and Σθ, and the `total` edge ends, of which `ends` join each pair
        of groups. If those are only the ends within each group, c is planted.
        """
        prior, floor = np.maximum(sizes / sizes.sum(), 1e-12), FLOOR * total / n
        if ends.ndim == 2:
            return cls.of(prior, n * (ends + ends.T) / 2 / np.outer(mass, mass))
        pairs = max(mass.sum() ** 2 - mass @ mass, 1e-9)
        outside = max(n * (total - ends.sum()) / pairs, floor)
        return cls(prior, np.maximum(n * ends / mass**2, floor) - outside, outside)

    @cached_property
    def affinity(self) -> Array:
        return self.outside + np.diag(self.inside) if self.matrix is None else self.matrix
