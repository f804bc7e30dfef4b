"""The two sides of a two-mode network, and the blocks of edges that its null may mix.

Nothing says which side of one component goes with which of another. But a random graph, two-mode
or not, is equally likely to be any graph with its degrees, components and sides. So each component
is mixed by itself, and the test is exact without that knowledge.

Components with two or more cycles are the exception. A random graph almost never has two of them,
so they are mixed together, smaller side with smaller side. Their being apart is then structure.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_array
from scipy.sparse.csgraph import connected_components

from ingest.graph import Graph


def two_mode_blocks(graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.int32]] | None:
    """The edges from one side to the other, and each one's block as a range of them.

    None if the graph has an odd cycle, and so no two sides.
    """
    a, n = graph.adjacency, graph.n
    # In the double cover, a node and its copy are joined only by way of an odd cycle.
    cover = connected_components(block_array([[None, a], [a, None]]), directed=False)[1]
    own, opposite = cover[:n], cover[n:]
    if (own == opposite).any():
        return None
    sizes, component = np.bincount(own, minlength=2 * n), np.minimum(own, opposite)
    first = np.where(sizes[own] == sizes[opposite], own < opposite, sizes[own] < sizes[opposite])

    pairs = graph.edge_list[0]
    pairs = np.where(first[pairs[:, :1]], pairs, pairs[:, ::-1])
    block = component[pairs[:, 0]]
    block[np.bincount(block)[block] > np.bincount(component)[block]] = -1
    order = np.argsort(block, kind="stable")
    block = block[order]
    ranges = np.searchsorted(block, block), np.searchsorted(block, block, "right")
    return pairs[order], np.column_stack(ranges).astype(np.int32)
