"""The groups' eigenvalue, and the bulk's edge that hides it.

A share P(λ) of the infinite graph's eigenvalues lies above λ. Far out they belong to hubs that are
far apart, so among n nodes the largest is under λ with probability exp(-nP). The outlier stands
where X times a path's gain is 1.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from compute.cavity import spectrum
from compute.cavity.base import Degrees, Resolution
from ingest.graph import Array

POINTS = 14  # values of λ that are solved together
SHARPNESS = 70  # λ over the blur
FAR = ((1.02, 1.05, 1.09, 1.14, 1.2, 1.27), (1.36, 1.5, 1.7, 2), (2.5, 3.2, 4.5), (8,))
RARE = 1e-3  # an outlier is one only if fewer of the eigenvalues lie beyond it
MOST_NODES = 10**10  # beyond this, P is lost in rounding


@dataclass(frozen=True)
class Tail:
    """At each of some rising λ: P, and the X that puts the outlier there."""

    branching: float  # k⟨θ²⟩
    lambdas: Array
    share: Array
    x: Array

    def outlier(self, x: Array) -> Array:
        """Its distance from 0, or NaN if it is deep in the bulk. In a dense graph it is X + k/X."""
        x = np.where(abs(x) > self.x[0], abs(x), np.nan)
        excess = self.lambdas - self.x - self.branching / self.x
        return x + self.branching / x + np.interp(1 / x, [0, *1 / self.x[::-1]], [0, *excess[::-1]])

    def clear_outlier(self, x: Array) -> Array:
        outlier = self.outlier(x)
        return np.where(np.interp(outlier, self.lambdas, self.share) < RARE, outlier, np.nan)

    def largest(self, n: float, floor: Array) -> tuple[Array, Array]:
        """The mean and spread of the larger of `floor` and the bulk's top eigenvalue."""
        grid = np.interp(np.linspace(0, len(self.x) - 1, 600), range(len(self.x)), self.lambdas)
        below = np.exp(-n * np.exp(np.interp(grid, self.lambdas, np.log(self.share))))
        chances = np.diff(below, prepend=0) / below[-1]
        values = np.fmax(floor[:, None], np.append(grid[0], (grid[1:] + grid[:-1]) / 2))
        mean = values @ chances
        return mean, np.sqrt((values - mean[:, None]) ** 2 @ chances)

    def x_for(self, n: float, level: float) -> float:
        """The X at which that mean reaches the level."""
        return float(np.interp(level, self.largest(n, self.lambdas)[0], self.x))


@lru_cache(maxsize=64)
def tail(degrees: Degrees, n: float, resolution: Resolution) -> Tail:
    """Resolved best where P is near 1/n."""

    def at(lambdas: Array) -> Array:
        blur = resolution.blur * lambdas[-1] / SHARPNESS
        found = spectrum.solve(degrees, lambdas, blur, 1e-7)
        x = (1 / found.gain()).real
        # The blur's variance adds to k, in X + k/X.
        return np.array([lambdas - blur**2 / np.maximum(x, lambdas / 2), found.share_above(), x])

    branching = degrees.k * degrees.mean_square
    low = np.sqrt(degrees.k)
    high = max(2 * np.sqrt(branching) + 1, np.sqrt(degrees.most + branching) + 1)
    passes: list[Array] = []
    for _ in range(3 if degrees.k > 8 else 2):  # the larger k, the sharper the edge
        passes.append(found := at(lambdas := np.linspace(low, high, POINTS)))
        low = lambdas[max(np.sum(n * found[1] > 6) - 1, 0)]
        high = lambdas[min(np.sum(n * found[1] > 0.002), POINTS - 1)]
        high = max(high, low + lambdas[1] - lambdas[0])
    edge, coarser = passes[-1][0, -1], np.hstack(passes[:-1])
    inside = coarser[:, coarser[0] < passes[-1][0, 0]]
    table = np.hstack([inside, passes[-1], *(at(edge * np.array(each)) for each in FAR)])
    lambdas, share, x = table[:, table[0].argsort()]
    share = np.minimum.accumulate(np.clip(share, 1e-300, 1))
    share[lambdas > 1.25 * edge] = 1e-300  # only rounding is left there
    # Well below the threshold, X² = k⟨θ²⟩, the gain only reflects the bulk's atoms.
    x = np.minimum.accumulate(np.maximum(x, max(0.8 * np.sqrt(branching), 1))[::-1])[::-1]
    return Tail(branching, lambdas, share, x)
