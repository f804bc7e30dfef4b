"""The sparse path's peers: NumPy or igraph sampling, and `scipy.sparse.linalg.eigsh`."""

import time
from collections.abc import Iterator
from itertools import combinations_with_replacement

import igraph
import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.linalg import LinearOperator, eigsh

from ingest.models import Model
from ingest.models.blocks import BlockModel
from ingest.models.powerlaw import PowerLaw
from ingest.models.ppm import PlantedPartition
from ingest.models.stubs import StubModel

ACCURACY = 1e-4


def _symmetric(n: int, blocks: list[np.ndarray]) -> csr_array:
    i, j = np.concatenate(blocks).astype(np.int32).T
    return coo_array((np.ones(2 * len(i)), (np.r_[i, j], np.r_[j, i])), (n, n)).tocsr()


def with_numpy(point: Model, rng: np.random.Generator) -> csr_array:
    """In the peer's favour, repeats and loops are not repaired, and s is merely truncated."""
    if isinstance(point, BlockModel):
        return _symmetric(point.n, [*_blocks(point, rng)])
    assert isinstance(point, StubModel)
    s = np.ones(half := point.n // 2, int)
    if isinstance(point, PowerLaw):
        law = np.arange(1.0, np.sqrt(half * point.mean_strength / point.k)) ** -point.gamma
        s += rng.choice(len(law), half, p=law / law.sum())
    inner, outer = (np.repeat(np.arange(half), c * s) for c in (point.c_in, point.c_out))
    one, two = (rng.permutation(inner)[len(inner) % 2 :].reshape(-1, 2) for _ in range(2))
    return _symmetric(point.n, [one, two + half, np.c_[outer, rng.permutation(outer) + half]])


def _blocks(point: BlockModel, rng: np.random.Generator) -> Iterator[np.ndarray]:
    sizes, theta = point.group_sizes, point.theta
    starts = np.cumsum([0, *sizes])

    def ends(group: int, count: int) -> np.ndarray:
        nodes = np.arange(starts[group], starts[group + 1])
        if theta is None:
            return rng.integers(nodes[0], nodes[-1] + 1, count)
        shares = theta[nodes] / theta[nodes].sum()
        return rng.permutation(np.repeat(nodes, rng.multinomial(count, shares)))

    for a, b in combinations_with_replacement(range(len(sizes)), 2):
        count = rng.poisson(point.probabilities[0][a, b] * sizes[a] * sizes[b] / (1 + (a == b)))
        yield np.c_[ends(a, count), ends(b, count)]


def with_igraph(point: Model, _: np.random.Generator) -> csr_array:
    assert isinstance(point, PlantedPartition)
    probabilities = [[point.p_aa, point.p_ab], [point.p_ab, point.p_aa]]
    graph = igraph.Graph.SBM(probabilities, [point.n // 2] * 2)
    return csr_array(graph.get_adjacency_sparse(), dtype=float)


def solve(a: csr_array, tuned: bool) -> None:
    """λ1, λ2, λmin and the modularity eigenpair. eigsh's tolerance is a relative one."""
    s = a.sum(axis=1)
    null = s / s.sum()
    q = LinearOperator(a.shape, lambda x: a @ x - null * (s @ x), dtype=float)
    tolerance = ACCURACY / (2 * np.sqrt(s @ null)) if tuned else 0
    eigsh(a, 3, which="BE", tol=tolerance, return_eigenvectors=False)
    eigsh(q, 1, which="LA", tol=tolerance)


def rate(point: Model, peer: str, seconds: float, seed: int) -> float:
    """One process's graphs a second."""
    sample, rng = {"numpy": with_numpy, "igraph": with_igraph}[peer], np.random.default_rng(seed)
    solve(sample(PlantedPartition(1000, 5, 0), rng), tuned=True)  # warms up
    start, graphs = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < seconds:
        solve(sample(point, rng), tuned=peer == "numpy")
        graphs += 1
    return graphs / elapsed
