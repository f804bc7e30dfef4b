"""The least q eigenvectors of H(±r) = r² - 1 ∓ r A + D (Saade, Krzakala and Zdeborová, 2014).

r² is the mean excess degree. H(r) shows assortative groups, and H(-r) disassortative ones.
"""

import math
from dataclasses import replace

import numpy as np

from compute.detection.spectral import adjacency_of, branching, grouped
from compute.solvers.leading import Operator, largest, without_top
from ingest.graph import Array, Graph


def find(graph: Graph, q: int, rng: np.random.Generator) -> Array | None:
    """None unless r > 1, since then the graph does not branch."""
    a = adjacency_of(graph)
    if (excess := branching(a)) <= 1:
        return None
    rest, trivial = without_top(normalised(a), a.strengths)
    signs, starts = largest(rest, q - 1, rng)  # which tell the two kinds apart, and lie close
    # The bottom of H(±r) is the top of ±A - D/r.
    shifted, vectors = replace(a, diagonal=-a.strengths / math.sqrt(excess)), []
    if count := int(np.sum(signs > 0)):
        rest, trivial = without_top(shifted, trivial)
        vectors.append(largest(rest, count, rng, starts[:, signs > 0], top=True).vectors)
    if count := int(np.sum(signs <= 0)):
        mirrored = replace(shifted, sign=-1)
        vectors.append(largest(mirrored, count, rng, starts[:, signs <= 0], top=True).vectors)
    return grouped(a, trivial, np.hstack(vectors), rng)


def normalised(a: Operator) -> Operator:
    """(D + r² - 1)⁻¹ A. Each eigenvalue beyond ±1/r stands for a negative one of H(±r)."""
    return replace(a, metric=a.strengths + np.float32(branching(a) - 1))
