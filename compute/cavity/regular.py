"""Regular graphs, in which every tree is the same, so that all is in closed form."""

import numpy as np

from compute.cavity.base import Resolution
from compute.cavity.heights import cycle_sum, heights
from ingest.graph import Array

WINDINGS = 40


def energy_per_node(k: float, resolution: Resolution) -> float:
    y, dy, g = _messages(k, resolution)
    bethe = np.log1p(k * g / y) - k / 2 * np.log1p(g * g)
    return float(np.sqrt(k) + dy @ (bethe - np.log1p(k / y**2) / 2))


def delta_energy(k: float, x: Array, resolution: Resolution) -> Array:
    """The cycles of length ℓ number Σ νˡ/2ℓ, over the eigenvalues ν of a step between groups.

    The step may not turn back, so they are -1 and the roots of ν² - xν + k - 1, besides those
    that do not depend on x. Where one kind of edge is absent, only ±(k - 1) remains.
    """
    _, dy, g = _messages(k, resolution)
    m = np.arange(1, WINDINGS + 1)
    turns = (-1j * g[:, None]) ** m

    def cycles(x: float) -> float:
        roots = [np.sign(x) * (k - 1)] if abs(x) == k else [-1, *np.roots([1, -x, k - 1])]
        return float(-dy @ cycle_sum(np.multiply.outer(roots, turns)).sum(axis=0) @ (1 / m))

    return np.array([*map(cycles, x)]) - cycles(0)


def share_above(k: float, edges: Array) -> Array:
    """The integral of Kesten and McKay's density, as the phase of the Bethe free energy."""
    z = edges + 1e-12j
    g = 2 / (z + z * np.sqrt(1 - 4 * (k - 1) / z**2))
    return (np.angle(z - k * g) - k / 2 * np.angle(1 - g * g)) / np.pi


def _messages(k: float, resolution: Resolution) -> tuple[Array, Array, Array]:
    y, dy = heights(k, k, resolution.height_step / 2)
    return y, dy, 2 / (y + np.sqrt(y * y + 4 * (k - 1)))
