"""What the theory's parts share: the degrees, the resolution, and a solver for fixed points."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ingest.graph import Array


@dataclass(frozen=True)
class Degrees:
    """A node of propensity θ has a Poisson(kθ) degree. `shares` of the nodes have each θ."""

    k: float
    theta: tuple[float, ...] = (1.0,)
    shares: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, k: float, theta: Array | None, spacing: float = 0.01) -> Degrees:
        return cls(k) if theta is None else cls(k).with_theta(theta, np.ones(len(theta)), spacing)

    def with_theta(self, theta: Array, counts: Array, spacing: float) -> Degrees:
        """Values whose logarithms are within `spacing` count as one, at their mean."""
        steps = np.floor(np.log(np.maximum(theta, 1e-3)) / spacing)
        band = np.unique_inverse(steps).inverse_indices
        totals = np.bincount(band, counts)
        means = np.bincount(band, counts * theta) / totals
        return Degrees(self.k, (*means.tolist(),), (*(totals / totals.sum()).tolist(),))

    @cached_property
    def means(self) -> Array:
        return self.k * np.array(self.theta)

    def biased(self, power: int) -> Array:
        """The law of θ at a node (0), at an edge's end (1), and inside a path (2)."""
        weights = np.array(self.shares) * np.array(self.theta) ** power
        return weights / weights.sum()

    @cached_property
    def mean_square(self) -> float:
        """⟨θ²⟩."""
        return float(np.dot(self.shares, np.square(self.theta)))

    @cached_property
    def most(self) -> int:
        """A degree that hardly any node passes."""
        return int(self.means.max() + 7 * np.sqrt(self.means.max()) + 10)


@dataclass(frozen=True)
class Resolution:
    """Every value is found at two of these, and their gap is its numerical error."""

    height_step: float  # in log y
    weight_step: float  # in log w
    message_nodes: float  # for each unit of log g
    windings: int  # terms in m, a multiple of 4
    blur: float  # of the real spectrum, relative to the usual

    def for_degree(self, k: float) -> Resolution:
        """Near k = e, zero modes make the low heights count."""
        finer = 1.45 if 1.5 < k < 4 else 1
        steps = self.height_step / finer, self.weight_step / finer**0.5, self.message_nodes * finer
        return Resolution(*steps, self.windings, self.blur)


FINE = Resolution(0.5, 0.2, 2.4, 20, 1)
COARSE = Resolution(0.65, 0.27, 1.8, 16, 1.4)


def fixed_point(
    step: Callable[[Array], Array], start: Array, tolerance: float, most: int = 200
) -> Array:
    """Solve x = step(x) for each row, by Anderson's mixing of the last few steps.

    The plain iteration oscillates, since a large message makes the next one small.
    """
    points: list[Array] = []
    residuals: list[Array] = []
    x = start
    for _ in range(most):
        residual = step(x) - x
        if abs(residual).max() < tolerance:
            break
        points, residuals = [*points[-5:], x + residual / 2], [*residuals[-5:], residual]
        stack = np.stack(residuals, axis=-2)
        gram = stack.conj() @ stack.swapaxes(-1, -2)
        ridge = 1e-10 * gram * np.eye(len(points)) + 1e-60 * np.eye(len(points))
        mix = np.linalg.solve(gram + ridge, np.ones(len(points)))
        mix /= mix.sum(axis=-1, keepdims=True)
        x = (mix[..., None, :] @ np.stack(points, axis=-2))[..., 0, :]
    return x + residual / 2
