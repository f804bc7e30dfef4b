"""Coulson's integral: E = (2/π) ∫ log |det(iy - A)/(iy)ⁿ| dy, over the heights y > 0."""

import numpy as np

from ingest.graph import Array

LOWEST = 2e-5  # of the bulk's width


def heights(k: float, reach: float, step: float) -> tuple[Array, Array]:
    """Nodes and weights, with the 2/π, for an integrand that falls as y⁻⁴ beyond `reach`.

    This is the trapezoidal rule in t, with y ∝ exp(t - e⁻ᵗ). The integrand is analytic for
    Re y > 0, so the error falls as exp(-π²/step).
    """
    scale = 0.2 * np.sqrt(k + 1)
    t = step * np.arange(-4 // step, np.log(100 * (reach + 1) / scale) / step)
    y = scale * np.exp(t - np.exp(-t))
    weights = 2 / np.pi * step * y * (1 + np.exp(-t))
    # The lowest heights cost most and weigh least. The integrand is linear in log y there.
    first = np.searchsorted(y, LOWEST * scale)
    below = np.log(y[first] / y[:first]) / np.log(y[first + 1] / y[first])
    weights[first] += weights[:first] @ (1 + below)
    weights[first + 1] -= weights[:first] @ below
    return y[first:], weights[first:]


def cycle_sum(t: Array) -> Array:
    """Re Σ tˡ/ℓ over the lengths ℓ ≥ 3 that a cycle can have."""
    return -(np.log(abs(1 - t)) + (t + t * t / 2).real)
