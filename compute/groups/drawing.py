"""Where to draw a graph's nodes, and its matrix ordered by group, as a record for the store."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, triu
lazy import igraph

from compute.detection.belief_propagation import ends_between
from ingest.functions.seeding import seeded
from ingest.graph import Array, Graph

MOST_NODES = 1500  # a larger graph is drawn as a graph of its groups
MOST_GROUPS, MOST_LINES, LINKS = 150, 2500, 3
CELLS = 50  # along each side of the matrix, unless that would merge under two nodes in each


def drawing(graph: Graph, group: Array) -> dict[str, Any]:
    """`group` numbers them from 0. Nodes with -1 are left out."""
    rng, nodes = np.random.default_rng(0), np.flatnonzero(group >= 0)
    if by_group := len(nodes) > MOST_NODES:
        sizes, owner = np.bincount(group[nodes]), np.maximum(group, 0)
        shown = colours = np.argsort(-sizes, kind="stable")[:MOST_GROUPS]
        matrix, names = ends_between(graph, owner, len(sizes)), [f"group {each}" for each in shown]
    else:
        shown, colours, sizes, matrix = nodes, group[nodes], np.ones(graph.n, int), graph.adjacency
        names = [*map(str, shown if graph.names is None else graph.names[shown])]
    among = matrix[shown][:, shown]
    # Each group keeps its strongest links. Of a dense graph's edges, a sample is drawn.
    lines = triu(csr_array(_strongest(among.toarray()) if by_group else among), 1).tocoo()
    ends = np.column_stack([lines.row, lines.col])[rng.permutation(lines.nnz)]
    x, y = _layout(len(shown), ends, rng).T
    return {
        **{"by_group": by_group, "edges": lines.nnz},
        **{"x": x, "y": y, "name": names, "found": colours, "size": sizes[shown]},
        **{"sources": ends[:MOST_LINES, 0].copy(), "targets": ends[:MOST_LINES, 1].copy()},
        **_matrix(graph, nodes[np.lexsort((-graph.strengths[nodes], group[nodes]))]),
        "group_sizes": np.bincount(group[nodes]),
    }


def _strongest(ends: Array) -> Array:
    """The pairs of groups in which one is among the other's strongest links, for its size."""
    totals = ends.sum(axis=1) + 1
    strengths = (ends - np.diag(ends.diagonal())) / np.sqrt(totals)
    ranks = np.argsort(np.argsort(-strengths, axis=1), axis=1)
    kept = (ranks < LINKS) & (strengths > 0)
    return kept | kept.T


def _layout(n: int, ends: Array, rng: np.random.Generator) -> Array:
    """Fruchterman and Reingold's, in a unit square. It is not told the groups."""
    with seeded(rng):
        layout = igraph.Graph(n, ends.tolist()).layout_fruchterman_reingold(niter=250, grid=False)
    places = np.array(layout.coords)
    places -= np.median(places, axis=0)
    # Stray nodes drift far out, and would leave the rest too small to see.
    radii = np.linalg.norm(places, axis=1, keepdims=True) + 1e-9
    edge = np.quantile(radii, 0.95)
    places *= np.minimum(radii, edge * (1 + 0.2 * np.tanh(5 * (radii / edge - 1)).clip(0))) / radii
    places -= (places.max(axis=0) + places.min(axis=0)) / 2
    return 0.5 + places / (2 * abs(places).max() or 1)


def _matrix(graph: Graph, order: Array) -> dict[str, Any]:
    """The share of each cell's pairs that are joined, with the nodes in this order."""
    cells = len(order) if len(order) < 2 * CELLS else CELLS
    band = np.zeros(graph.n, np.int64)
    band[order] = np.arange(len(order)) * cells // len(order)
    one, two = band[graph.edge_list[0]].T
    counts = np.bincount(one * cells + two, minlength=cells**2).reshape(cells, cells)
    widths = np.bincount(band[order])
    pairs = np.maximum(np.outer(widths, widths) - np.diag(widths), 1)
    return {"cell_widths": widths, "cell_density": ((counts + counts.T) / pairs).ravel()}
