"""The partition that describes a network most briefly. It sees many groups, and small ones."""

import numpy as np

from compute.groups.partition import LEAST_EVIDENCE, WATCHED, Partition
from compute.groups.prepared import Prepared
from ingest.graph import Array

STARTS = 0.5, 0.85  # values of μ. A low one lets large groups form, and a high one keeps small ones
MOST_MIXING = 0.8  # during the search, since at μ = 1 no group could grow
ROUNDS, SWEEPS = 40, 3
LARGE = 10_000  # edges, from which a start that finds nothing is not followed by another
SEEN = 50, 100  # the spectrum sees this many groups, if they have this many nodes on average
SAMPLES = 40  # sweeps, over which each node's chances are averaged


def search(network: Prepared, rng: np.random.Generator) -> Partition:
    """From single nodes, and again from the pieces on which two such searches agree."""
    n, best = network.graph.n, None
    for mixing in STARTS:
        found = _climb(Partition(network, np.arange(n), mixing).swept(rng, SWEEPS, False), rng)
        if best is not None and max(best.score, found.score) > 0:
            pieces = np.unique(best.group * np.int64(found.q) + found.group, return_inverse=True)[1]
            mixed = _climb(Partition(network, pieces, min(best.mixing, MOST_MIXING)), rng)
            found = max(found, mixed, key=_score)
        best = found if best is None else max(best, found, key=_score)
        if best.score <= 0 and network.graph.edges > LARGE:
            break
    return (
        best if best and best.score > LEAST_EVIDENCE else Partition(network, np.zeros(n, np.int32))
    )


def _score(partition: Partition) -> float:
    return partition.score


def _climb(partition: Partition, rng: np.random.Generator) -> Partition:
    """Gibbs sweeps let wrong groups melt, and merges join those that are parts of one."""
    best, idle = None, 0
    for _ in range(ROUNDS):
        partition = partition.swept(rng, SWEEPS, True)
        cooled = partition.swept(rng, 2, False).fitted()
        idle = 0 if best is None or cooled.score > 1.001 * best.score + 1 else idle + 1
        best = cooled if best is None else max(best, cooled, key=_score)
        if partition.q == 1 or (idle >= 2 and best.score > 0):
            break
        if best.score <= 0 and partition.q <= min(SEEN[0], len(partition.group) / SEEN[1]):
            break
        partition = partition.fitted(MOST_MIXING).merged(max(partition.q // 4, 1))
    assert best is not None
    return best


def with_count(network: Prepared, best: Partition, q: int, rng: np.random.Generator) -> Partition:
    """Merged down to q groups, from `best` or, if that has too few, from its pieces."""
    n, partition = network.graph.n, best
    if partition.q < q:
        small = Partition(network, np.arange(n), STARTS[-1]).swept(rng, 1, False)
        pieces = np.unique(best.group * np.int64(small.q) + small.group, return_inverse=True)[1]
        partition = Partition(network, pieces if pieces.max() >= q - 1 else np.arange(n))
    while partition.q > q:
        partition = partition.merged(max((partition.q - q) // 3, 1), forced=True)
        if (moved := partition.swept(rng, 1, False)).q >= q:
            partition = moved.fitted(MOST_MIXING)
    return partition.fitted()


def sampled(partition: Partition, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Each node's likeliest group and its chance, and each group's mean share of ends inside."""
    n = len(partition.group)
    seen, chances = np.full((n, WATCHED), -1, np.int32), np.zeros((n, WATCHED))
    inside = partition.sample(rng, SAMPLES, seen, chances)
    best = chances.argmax(axis=1)
    return seen[np.arange(n), best], chances[np.arange(n), best] / SAMPLES, inside
