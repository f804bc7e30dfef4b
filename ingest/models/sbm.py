"""The stochastic block model: any number of groups, of any sizes."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ingest.graph import Array
from ingest.models.blocks import BlockModel
from ingest.models.parameters import parameter
from ingest.spelling import Numbers
from store.errors import InputError

MOST_GROUPS = 256


@dataclass(frozen=True, eq=False)
class StochasticBlocks(BlockModel):
    """q groups, as equal as n allows or of the given `sizes`.

    With a `matrix` of n p_ab, delta runs from 0, where there are no groups, to 1 at the matrix.
    """

    name = "sbm"
    axes = ("delta",)
    fixing_n: ClassVar[tuple[str, ...]] = ("n", "sizes")

    q: int = parameter("whole", "The number of groups (2).", 2)
    sizes: Numbers | None = parameter("list", "The groups' sizes.", None)
    matrix: Numbers | None = parameter("list", 'n × edge chances, as "8,2;2,6".', None)

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if sizes := given.get("sizes"):
            found |= {"q": sizes.array.size, "n": sizes.array.sum()}
        if matrix := given.get("matrix"):
            found = {"q": len(matrix.array), "delta": 1} | found
            if "n" in (known := found | given):
                # A point that stands in only to give the groups' sizes.
                sizes = StochasticBlocks(known["n"], 1e-9, 0, known["q"], sizes).group_sizes
                found["k"] = _mean_degree(matrix, sizes)
        return found

    def check_sizes(self) -> None:
        n, q = self.n, self.q
        if not 2 <= q <= min(n // 2, MOST_GROUPS):
            raise InputError(
                f"n = {n} cannot form q = {q} groups. Use 2 to {MOST_GROUPS} groups, "
                "with at least 2 nodes in each."
            )
        if self.sizes is not None:
            sizes = self.sizes.array
            if sizes.shape != (q,) or sizes.sum() != n or (sizes % 1).any() or sizes.min() < 2:
                raise InputError(
                    f"sizes = {self.sizes.spelling} must be q = {q} whole numbers of at least 2 "
                    f"that add up to n = {n}. Leave out n and q, which follow from the sizes."
                )
            if (sizes == self._even_sizes).all():
                object.__setattr__(self, "sizes", None)  # so that the curve has one spelling
        if self.matrix is not None and self.k != (k := _mean_degree(self.matrix, self.group_sizes)):
            raise InputError(f"The matrix gives a mean degree of {k:g}. Leave out k.")

    @property
    def _even_sizes(self) -> Array:
        return self.n // self.q + (np.arange(self.q) < self.n % self.q)

    @property
    def group_sizes(self) -> Array:
        return self._even_sizes if self.sizes is None else self.sizes.array.astype(int)

    @property
    def inside_share(self) -> float | None:
        return super().inside_share if self.matrix is None else None

    @property
    def direction(self) -> Array:
        return super().direction if self.matrix is None else self.matrix.array - self.k


def _mean_degree(matrix: Numbers, sizes: Array) -> float:
    c, q = matrix.array, len(sizes)
    if c.shape != (q, q) or (c != c.T).any() or c.min() < 0:
        raise InputError(
            f"The matrix must be symmetric and {q} by {q}, with no negative entry. "
            'Give n times each edge probability, row by row, as in "8,2;2,6".'
        )
    return float(f"{sizes @ c @ sizes / sizes.sum() ** 2:.13g}")
