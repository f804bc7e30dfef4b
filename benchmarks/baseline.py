"""The paper's CPU method, well done: NumPy sampling and float64 LAPACK, one process a core."""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from compute.machine import ONE_THREAD


def adjacencies(n: int, k: float, delta: float, seed: int) -> Iterator[NDArray[np.float64]]:
    """Lower triangles of planted-partition graphs, drawn in O(edges)."""
    rng = np.random.default_rng(seed)
    i, j = np.tril_indices(n, -1)
    inside = (i < n // 2) == (j < n // 2)
    blocks = [
        ((i * n + j)[inside], (k + delta / 2) / (n - 2)),
        ((i * n + j)[~inside], (k - delta / 2) / n),
    ]
    while True:
        matrix = np.zeros(n * n)
        for pairs, p in blocks:
            matrix[rng.choice(pairs, rng.binomial(len(pairs), p), replace=False, shuffle=False)] = 1
        yield matrix.reshape(n, n)


def energies(
    n: int, k: float, delta: float, seed: int, seconds: float
) -> tuple[float, list[float]]:
    """One process's graphs a second, after a warm-up, and their energies."""
    graphs, found = adjacencies(n, k, delta, seed), []
    np.linalg.eigvalsh(next(graphs))
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        found.append(float(np.abs(np.linalg.eigvalsh(next(graphs))).sum()))
    return len(found) / elapsed, found


def measure(n: int, k: float, delta: float, workers: int, seconds: float) -> tuple[float, float]:
    """Graphs a second over all workers, and the variance of one graph's energy."""
    import loky  # here, since the GPU benchmark does without it

    with loky.ProcessPoolExecutor(workers, env=ONE_THREAD) as pool:
        futures = [pool.submit(energies, n, k, delta, seed, seconds) for seed in range(workers)]
        rates, found = zip(*(future.result() for future in futures), strict=True)
    return sum(rates), float(np.var(np.concatenate(found), ddof=1))
