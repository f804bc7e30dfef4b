"""Degree controls: statistics of a graph with independent edges, less their exact means.

A degree is a sum of binomials, and given an edge the other degrees of its two ends are independent.
So each mean follows from the degrees' generating functions, taken at roots of unity.
"""

import numpy as np
from scipy.special import log1p

from ingest.graph import Array, Graph
from ingest.models.blocks import BlockModel, Runs

NODE_SUMS = ("sqrt_degree", "square_degree", "degree_0", "degree_1", "degree_2")
EDGE_SUMS = ("randic", "inverse_product", "degree_product", "leaf_share")
NAMES = (*NODE_SUMS, *EDGE_SUMS, "edges", "inside_edges", "edge_variance")
MOST_RUNS = 512  # with more kinds of node, the means cost more than these controls save


def _node_terms(d: Array) -> Array:
    return np.stack([np.sqrt(d), d**2, d == 0, d == 1, d == 2], axis=-1)


def _end_terms(d: Array) -> Array:
    """The factors that one end of an edge brings to the edge sums."""
    inverse = 1 / np.maximum(d, 1)
    return np.stack([np.sqrt(inverse), inverse, d, d == 1], axis=-1)


def _edge_sums(products: Array) -> Array:
    """Pick the edge sums out of Σ_edges f(d_i) g(d_j), symmetrised, for all end terms f and g."""
    return np.array([products[0, 0], products[1, 1], products[2, 2], 2 * products[3, 1]])


def _means(runs: Runs) -> Array:
    """Of the statistics, in the order of NAMES, but for the count of inside edges."""
    sizes, p = np.diff(runs.starts), runs.p
    partners = sizes - np.eye(len(sizes))  # that a node of one run has in another
    largest = (partners * p).sum(axis=1).max()
    # Odd, so that no factor below is zero; and past any degree that has a chance to speak of.
    length = int(min(sizes.sum(), largest + 10 * np.sqrt(largest) + 30)) | 1
    degrees = np.arange(float(length))
    roots = np.exp(-2j * np.pi * degrees[: length // 2 + 1] / length)

    nodes, ends = np.zeros(len(NODE_SUMS)), np.empty((*p.shape, 4))
    for run, size in enumerate(sizes):
        factors = log1p(p[run, :, None] * (roots - 1))
        whole = partners[run] @ factors
        nodes += size * np.fft.irfft(np.exp(whole), length) @ _node_terms(degrees)
        ends[run] = np.fft.irfft(np.exp(whole - factors), length) @ _end_terms(degrees + 1)
    edges = sizes[:, None] * partners * p / 2
    products = np.einsum("ab,abf,bag->fg", edges, ends, ends)
    return np.array([*nodes, *_edge_sums(products), edges.sum(), 0, np.sum(edges * (1 - p))])


class DegreeControls:
    """The controls of one point, whose means are worked out once. Those in `unused` are zeroed."""

    def __init__(self, point: BlockModel) -> None:
        if len(point.run_starts) > MOST_RUNS + 1:
            self._means, self.unused = np.zeros(len(NAMES)), list(NAMES)
            return
        runs = point.runs
        sizes, group = np.diff(runs.starts), point.labels[runs.starts[:-1]]
        inside = sizes @ (runs.p * (group[:, None] == group)) @ sizes - sizes @ runs.p.diagonal()
        self._means = _means(runs)
        self._means[NAMES.index("inside_edges")] = inside / 2

        # A count that most graphs lack makes a regression's error bar unreliable.
        rare = [name for name in NODE_SUMS[2:] if self._means[NAMES.index(name)] < 1]
        self.unused = [*rare, "leaf_share"] if "degree_1" in rare else rare

    def centred(self, graph: Graph) -> dict[str, float]:
        """Every control, the unused ones too."""
        degrees = graph.strengths
        ends = _end_terms(degrees)
        edges = degrees.sum() / 2
        statistics = [
            *_node_terms(degrees).sum(axis=0),
            *_edge_sums(ends.T @ (graph.adjacency @ ends) / 2),
            edges,
            (edges + graph.ds.sum() / 2) / 2,
            (edges - self._means[NAMES.index("edges")]) ** 2,
        ]
        return dict(zip(NAMES, (statistics - self._means).tolist(), strict=True))
