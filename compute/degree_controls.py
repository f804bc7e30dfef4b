"""Degree controls: statistics of a planted-partition graph less their exact means.

Edges are independent, so a degree is a sum of two binomials, and given an edge the other degrees of
its two ends are independent. Each mean is therefore a short exact sum.
"""

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from compute.kernels.band import Array
from ingest.graph import Graph
from ingest.models.ppm import PlantedPartition

NODE_SUMS = ("sqrt_degree", "square_degree", "degree_0", "degree_1", "degree_2")
EDGE_SUMS = ("randic", "inverse_product", "degree_product", "leaf_share")
NAMES = (*NODE_SUMS, *EDGE_SUMS, "edges", "inside_edges", "edge_variance")


def _node_terms(d: Array) -> Array:
    return np.stack([np.sqrt(d), d**2, d == 0, d == 1, d == 2], axis=-1)


def _end_terms(d: Array) -> Array:
    """The factors that one end of an edge brings to the edge sums."""
    inverse = 1 / np.maximum(d, 1)
    return np.stack([np.sqrt(inverse), inverse, d, d == 1], axis=-1)


def _edge_sums(products: Array) -> Array:
    """Pick the edge sums out of Σ_edges f(d_i) g(d_j), symmetrised, for all end terms f and g."""
    return np.array([products[0, 0], products[1, 1], products[2, 2], 2 * products[3, 1]])


def _binomial(trials: int, p: float) -> Array:
    hits = np.arange(trials + 1)
    logs = xlogy(hits, p) + xlog1py(trials - hits, -p) - gammaln(hits + 1)
    logs -= gammaln(trials - hits + 1)
    weights = np.trim_zeros(np.exp(logs - logs.max()), "b")
    return weights / weights.sum()


class DegreeControls:
    """The controls of one point, whose means are worked out once."""

    def __init__(self, point: PlantedPartition) -> None:
        half = point.n // 2
        p = np.array([point.p_aa, point.p_ab])
        expected = np.array([half * (half - 1), half * half]) * p  # inside and outside edges

        def degree_law(inside: int, outside: int) -> tuple[Array, Array]:
            law = np.convolve(_binomial(inside, p[0]), _binomial(outside, p[1]))
            return np.arange(len(law), dtype=float), law

        degrees, law = degree_law(half - 1, half)
        node_means = point.n * law @ _node_terms(degrees)

        edge_means = np.zeros(len(EDGE_SUMS))
        for count, others in zip(expected, ((half - 2, half), (half - 1, half - 1)), strict=True):
            degrees, law = degree_law(*others)
            end = law @ _end_terms(degrees + 1)
            edge_means += count * _edge_sums(np.outer(end, end))

        self._edges = expected.sum()
        self._means = np.array(
            [*node_means, *edge_means, self._edges, expected[0], expected @ (1 - p)]
        )

        # A count that most graphs lack makes a regression's error bar unreliable, so it is zeroed.
        rare = [name for name, mean in zip(NODE_SUMS[2:], node_means[2:], strict=True) if mean < 1]
        self.rare = [*rare, "leaf_share"] if "degree_1" in rare else rare

    def centred(self, graph: Graph) -> dict[str, float]:
        """Every control, the rare ones too."""
        degrees = graph.strengths
        ends = _end_terms(degrees)
        edges = degrees.sum() / 2
        statistics = [
            *_node_terms(degrees).sum(axis=0),
            *_edge_sums(ends.T @ (graph.adjacency @ ends) / 2),
            edges,
            (edges + graph.ds.sum() / 2) / 2,
            (edges - self._edges) ** 2,
        ]
        return dict(zip(NAMES, (statistics - self._means).tolist(), strict=True))
