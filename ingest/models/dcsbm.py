"""The degree-corrected block model, with independent edges."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from ingest.graph import Array
from ingest.models.limits import LocalLimit, NoTheoryError
from ingest.models.parameters import parameter
from ingest.models.sbm import StochasticBlocks
from ingest.spelling import Numbers
from store.errors import InputError

MOST_NODES = 10**8


@dataclass(frozen=True, eq=False)
class DegreeCorrected(StochasticBlocks):
    """p_ij = min(θ_i θ_j P_ab, 1), with θ from the given `propensities` or a power law.

    A power law's values are its quantiles, the same in every graph. `cutoff` ends the law where
    p_ij could reach 1, so that the mean degree is exactly k for every delta ≥ 0.
    """

    name = "dcsbm"
    needs_n = True
    fixing_n: ClassVar[tuple[str, ...]] = ("n", "sizes", "propensities")

    gamma: float | None = parameter("real", "The power law's exponent.", None, above=1, most=100)
    cutoff: int = parameter("switch", "Limit the hubs (the default).", 1)
    propensities: Numbers | None = parameter("list", "A number for each node.", None)

    @classmethod
    def implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        found = {"n": given["propensities"].array.size} if "propensities" in given else {}
        return found | super().implied(found | given)

    def check_sizes(self) -> None:
        super().check_sizes()
        if (self.gamma is None) == (self.propensities is None):
            raise InputError("dcsbm needs gamma or propensities. Give one of them.")
        if self.n > MOST_NODES:
            raise InputError(f"n = {self.n} is too large for dcsbm. Use 4 to {MOST_NODES}.")
        if self.propensities is not None:
            given = self.propensities.array
            if given.shape != (self.n,) or given.min() <= 0:
                raise InputError(
                    f"There must be one propensity above 0 for each of the n = {self.n} nodes, "
                    f"group by group. There are {given.size}, the least being {given.min():g}."
                )

    @property
    def theta(self) -> Array:
        sizes = tuple(self.group_sizes.tolist())
        if self.propensities is not None:
            return _given(self.propensities, sizes)
        # Where k_ab = 0, P is about k/(h n).
        largest = np.sqrt(min(sizes) / max(self.k, 1e-9)) if self.cutoff else np.inf
        return _power_law(self.gamma, sizes, largest)

    def local_limit(self) -> LocalLimit:
        limit, theta = super().local_limit(), self.theta
        first, *others = map(np.sort, np.split(theta, np.cumsum(self.group_sizes)[:-1]))
        if self.propensities is not None and not all(
            len(each) == len(first) and np.allclose(each, first) for each in others
        ):
            raise NoTheoryError("it needs the same propensities in each group")
        if theta.max() ** 2 * self.k > self.n:
            raise NoTheoryError("the hubs' edge probabilities would pass 1")
        return replace(limit, theta=first)


@lru_cache(maxsize=1)
def _given(propensities: Numbers, sizes: tuple[int, ...]) -> Array:
    groups = np.split(propensities.array, np.cumsum(sizes)[:-1])
    return np.concatenate([group / group.mean() for group in groups])


@lru_cache(maxsize=1)
def _power_law(gamma: float, sizes: tuple[int, ...], largest: float) -> Array:
    """Quantiles of s^-gamma on 1, 2, 3…, as far as keeps s/⟨s⟩ under `largest`."""

    def quantiles(size: int, top: int) -> Array:
        law = np.cumsum(np.arange(1.0, top + 1) ** -gamma)
        counts = np.diff(np.round(size * law / law[-1]).astype(int), prepend=0)
        s = np.repeat(np.arange(1, top + 1), counts)
        return s * (size / s.sum())

    def group(size: int) -> Array:
        low, high = 1, size + 1
        while high - low > 1:
            top = (low + high) // 2
            low, high = (top, high) if quantiles(size, top)[-1] < largest else (low, top)
        return quantiles(size, low)

    found = {size: group(size) for size in set(sizes)}
    return np.concatenate([found[size] for size in sizes])
