"""The divisions that stand out of a network's spectrum. These can be too faint to pay for a label.

Each negative eigenvalue of the Bethe Hessian H(±r) is one (Saade, Krzakala and Zdeborová, 2014).
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from compute.detection.spectral import grouped
from compute.groups.prepared import Prepared
from compute.solvers.leading import Operator, largest, without_top
from ingest.graph import Array, Graph

COUNTS = 2, 4, 15, 28, 56, 112, 224  # that are sought in turn, each filling whole panels


@dataclass(frozen=True)
class Spectrum:
    """Of (D + r² - 1)⁻¹ A, in units of 1/r, by falling magnitude. The threshold is at ±1."""

    operator: Operator
    trivial: Array
    values: Array
    vectors: Array

    @classmethod
    def of(cls, network: Prepared, rng: np.random.Generator, most: int, least: int = 0) -> Self:
        """All that pass the threshold, up to `most`, and `least` whether they pass or not."""
        graph, excess = network.graph, max(network.branching, 1.1)
        a = Operator.adjacency(graph.adjacency, graph.strengths)
        rest, trivial = without_top(replace(a, metric=a.strengths + (excess - 1)), a.strengths)
        # A two-mode spectrum is its own mirror image, and its lower half shows only the sides.
        top, most, vectors = network.side is not None, max(min(most, graph.n - 1), 1), None
        for count in [least] if least else sorted({min(each, most) for each in COUNTS}):
            values, vectors = largest(rest, count, rng, vectors, top)
            if abs(values := values * math.sqrt(excess)).min() < 1:
                break
        assert vectors is not None
        order = np.argsort(-(values if top else abs(values)))[: least or np.sum(abs(values) > 1)]
        return cls(a, trivial, values[order], vectors[:, order])

    def partition(self, chosen: Array, rng: np.random.Generator) -> Array:
        """Into one more group than there are eigenvalues chosen."""
        return grouped(self.operator, self.trivial, self.vectors[:, chosen], rng)


def beyond_hubs(network: Prepared, count: int, rng: np.random.Generator) -> int:
    """How many of `count` disassortative divisions remain once the hubs are gone.

    Two hubs can share only one edge, though their degrees call for more. So even a random graph's
    hubs seem to shun each other (Maslov, Sneppen and Zaliznyak, 2004).
    """
    s = network.graph.strengths
    calm = s <= max(math.sqrt(network.total) / 2, 2 * s.mean())
    if not count or calm.all():
        return count
    if not (rest := Graph(csr_array(network.graph.adjacency[calm][:, calm]))).edges:
        return 0
    values = Spectrum.of(without := Prepared.of(rest, rng), rng, COUNTS[2]).values
    passed = np.sum(values < -1 - 3 * without.graph.n ** (-2 / 3))  # by more than the edge wavers
    return min(count, int(passed) + (without.side is not None and without.branching > 2))
