"""All 2¹⁵ graphs on six nodes, for which every mean is an exact sum."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ingest import Graph
from ingest.models.ppm import PlantedPartition

PAIRS = list(itertools.combinations(range(6), 2))
LABELS = np.repeat([0, 1], 3)
INSIDE = np.array([LABELS[i] == LABELS[j] for i, j in PAIRS])


@cache
def _classes() -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """One graph of each kind under relabelling within the groups, and how many it stands for."""
    present = (np.arange(2**15)[:, None] >> np.arange(15) & 1).astype(bool)
    codes = []
    for first, second in itertools.product(itertools.permutations(range(3)), repeat=2):
        node = [*first, *(3 + each for each in second)]
        moved = [PAIRS.index((min(node[i], node[j]), max(node[i], node[j]))) for i, j in PAIRS]
        codes.append(present @ 2 ** np.array(moved))
    kinds, counts = np.unique(np.min(codes, axis=0), return_counts=True)
    return present[kinds], counts


@cache
def graphs() -> list[Graph]:
    pairs = np.array(PAIRS, np.int32)
    return [Graph.from_edges(6, pairs[present], LABELS) for present in _classes()[0]]


def probabilities(point: PlantedPartition) -> NDArray[np.float64]:
    present, counts = _classes()
    p = np.where(INSIDE, point.p_aa, point.p_ab)
    return counts * np.where(present, p, 1 - p).prod(axis=1)


@cache
def _energies() -> NDArray[np.float64]:
    return np.abs(np.linalg.eigvalsh([graph.adjacency.toarray() for graph in graphs()])).sum(axis=1)


def mean_energy(point: PlantedPartition) -> float:
    return float(probabilities(point) @ _energies())


def slope(point: PlantedPartition, step: float = 1e-4) -> float:
    above, below = (replace(point, delta=point.delta + side * step) for side in (1, -1))
    return (mean_energy(above) - mean_energy(below)) / (2 * step)
