"""The q eigenvectors of D⁻¹A of largest magnitude (Shi and Malik, 2000; Rohe and others, 2011).

They are those of the normalised Laplacian that lie nearest 0 or 2.
"""

from dataclasses import replace

import numpy as np

from compute.detection.spectral import adjacency_of, grouped
from compute.solvers.leading import largest
from ingest.components import components
from ingest.graph import Array, Graph

SMALL = 0.1  # of a group's mean size. Each such component would take an eigenvector for itself


def find(graph: Graph, q: int, rng: np.random.Generator) -> Array:
    a, component = adjacency_of(graph), components(graph)
    sizes, kept = np.bincount(component), np.empty(graph.n, np.float32)
    kept[a.number] = sizes[component] >= min(max(SMALL * graph.n / q, 2), int(sizes.max()))
    # Where a component is left out, its rows are scaled to almost nothing.
    walk = replace(a, metric=np.where(kept, a.strengths, 1e4 * (a.strengths + 1)))
    steady = walk.unit(kept)
    vectors = largest(walk.less(1, steady), q - 1, rng).vectors
    return grouped(a, steady, vectors * kept[:, None], rng)
