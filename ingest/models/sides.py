"""The two sides of a two-mode network, and the blocks of edges that its null may mix.

Nothing says which side of one component goes with which of another. But a random graph, two-mode
or not, is equally likely to be any graph with its degrees, components and sides. So each component
is mixed by itself, and the test is exact without that knowledge.

Components with two or more cycles are the exception. A random graph almost never has two of them,
so they are mixed together, smaller side with smaller side. Their being apart is then structure.
"""

import numpy as np
from numpy.typing import NDArray

from ingest.components import components_of
from ingest.graph import Graph


def sides(graph: Graph) -> tuple[NDArray[np.bool_], NDArray[np.int32]] | None:
    """Whether each node is on its component's smaller side, and that component.

    None if the graph has an odd cycle, and so no two sides.
    """
    a, n = graph.adjacency, graph.n
    # In the double cover, a node and its copy are joined only by way of an odd cycle.
    starts = np.concatenate([a.indptr[:-1], a.indptr + a.nnz])
    cover = components_of(starts, np.concatenate([a.indices + n, a.indices]))
    own, opposite = cover[:n], cover[n:]
    if (own == opposite).any():
        return None
    sizes = np.bincount(own, minlength=2 * n)
    first = np.where(sizes[own] == sizes[opposite], own < opposite, sizes[own] < sizes[opposite])
    return first, np.minimum(own, opposite)


def two_mode_blocks(graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.int32]] | None:
    """The edges from one side to the other, and each one's block as a range of them."""
    if (found := sides(graph)) is None:
        return None
    first, component = found
    pairs = graph.edge_list[0]
    pairs = np.where(first[pairs[:, :1]], pairs, pairs[:, ::-1])
    block = component[pairs[:, 0]]
    block[np.bincount(block)[block] > np.bincount(component)[block]] = -1
    order = np.argsort(block, kind="stable")
    block = block[order]
    ranges = np.searchsorted(block, block), np.searchsorted(block, block, "right")
    return pairs[order], np.column_stack(ranges).astype(np.int32)
