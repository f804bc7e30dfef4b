"""Quadrature rules for Coulson's integral over y. Each node costs one dense inverse."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from ingest.graph import Array
from ingest.models.blocks import BlockModel


class Nodes(NamedTuple):
    y: Array
    weights: Array  # with Coulson's 2/π
    g: Array  # the semicircle's resolvent at iy, in size, which falls from 1 to 0


@dataclass(frozen=True)
class Rule:
    """Gauss-Legendre in u on (0, 1), with y/√k = scale · u²/(1 - u)^tail.

    Zero eigenvalues make the integrand logarithmic at y = 0, and u² crowds the nodes there.
    """

    order: int
    scale: float
    tail: float

    def nodes(self, point: BlockModel) -> Nodes:
        u, w = _legendre(self.order)
        y = self.scale * u**2 / (1 - u) ** self.tail
        return _in_unit(math.sqrt(max(point.k, 1)), y, w * y * (2 / u + self.tail / (1 - u)))


@dataclass(frozen=True)
class SemicircleRule:
    """For equal groups of like nodes, whose bulk is near a semicircle with an outlier at t + 1/t.

    With y = 1/g - g, the slope's integrand is then near g² (1 + g²)/(1 + t² g²) dg times a
    polynomial. This is Gauss's rule for that weight, in v with g = 1 - v^crowding. The theory only
    places the nodes: it adds nothing to what is measured at them.
    """

    order: int
    crowding: float

    def nodes(self, point: BlockModel) -> Nodes:
        return _semicircle_nodes(self, point)


AnyRule = Rule | SemicircleRule


@lru_cache
def _legendre(order: int) -> tuple[Array, Array]:
    x, w = leggauss(order)
    return (x + 1) / 2, w / 2


def _in_unit(unit: float, y: Array, weights: Array) -> Nodes:
    return Nodes(unit * y, 2 / math.pi * unit * weights, 2 / (y + np.sqrt(y * y + 4)))


@lru_cache(maxsize=1024)
def _semicircle_nodes(rule: SemicircleRule, point: BlockModel) -> Nodes:
    q, (v, w) = len(point.group_sizes), _legendre(64)
    outlier = point.delta / q
    width = math.sqrt(point.k - (point.k**2 + (q - 1) * outlier**2) / point.n)

    def shape(g: Array) -> Array:
        return g * g * (1 + g * g) / (1 + (outlier / width * g) ** 2)

    # Golub and Welsch: the nodes are the eigenvalues of v among the orthogonal polynomials.
    masses = w * rule.crowding * v ** (rule.crowding - 1) * shape(1 - v**rule.crowding)
    basis = np.linalg.qr(legvander(2 * v - 1, rule.order - 1) * np.sqrt(masses)[:, None])[0]
    nodes, vectors = np.linalg.eigh(basis.T @ (v[:, None] * basis))
    g = 1 - nodes**rule.crowding
    return _in_unit(width, 1 / g - g, masses.sum() * vectors[0] ** 2 / shape(g) * (1 + 1 / g**2))
