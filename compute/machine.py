"""What this machine offers a run, and what fits in it.

Libraries are imported where they are used, so that the device path runs with few installed.
"""

import bisect
import platform
import time
from functools import cache
from pathlib import Path

import numpy as np

from store.errors import InputError

WORKER_BYTES = 300e6  # the interpreter, the libraries and the compiled kernels
PAIR_BYTES = 12  # in float64, which any graph may need: the tiles and reflectors, or A² and M
EDGE_BYTES = 64
NODE_BYTES = 250  # of the sparse solvers
HISTORY_BYTES = 320_000_000  # Lanczos vectors beyond this are not kept, but made again
MOST_ENTRIES = 2 * 10**9  # of an adjacency matrix, whose indices have 32 bits

# One process a core, so each keeps to one thread.
ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
        *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS", "PJRT_NPROC"),
    ),
    "1",
)


def usable_cores() -> int:
    """The cores left by affinity masks and container limits."""
    import loky

    return int(loky.cpu_count())


def usable_memory() -> int:
    """Free bytes, within the limit of this process's container or batch job."""
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):  # cgroup versions 2 and 1
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            inner = Path(group.lstrip("/"))
            for folder in (inner, *inner.parents):
                path = Path("/sys/fs/cgroup", controllers, folder, name)
                if path.exists() and (text := path.read_text().strip()).isdigit():
                    limits.append(int(text))
    return min(limits)


def worker_bytes(n: int, k: float, dense: bool = True) -> float:
    solver = PAIR_BYTES * n**2 if dense else NODE_BYTES * n + min(HISTORY_BYTES, 3000 * n)
    return WORKER_BYTES + solver + EDGE_BYTES * n * k / 2


def require_room(n: int, k: float, free: float, dense: bool = True) -> None:
    """Refuse a graph that not even one worker could hold."""

    def too_large(size: int) -> bool:
        return worker_bytes(size, k, dense) > free or size * max(k, 1) > MOST_ENTRIES

    if too_large(n):
        largest = 2 * (bisect.bisect(range(0, min(n, 2**31), 2), False, key=too_large) - 1)
        raise InputError(
            f"n = {n} needs {worker_bytes(n, k, dense) / 1e9:,.1f} GB, and {free / 1e9:.1f} GB of "
            f"memory is free. Use n from 4 to {largest}{', or --measure extremes' * dense}."
            if worker_bytes(n, k, dense) > free
            else f"n = {n} gives more than a billion edges. Use n from 4 to {largest}."
        )


@cache
def flops() -> float:
    """One core's float32 matrix-product speed, which scales the time estimates."""
    from threadpoolctl import threadpool_limits

    matrix, times = np.ones((384, 384), np.float32), []
    with threadpool_limits(1):
        for _ in range(4):
            start = time.perf_counter()
            _ = matrix @ matrix
            times.append(time.perf_counter() - start)
    return 2 * len(matrix) ** 3 / min(times)


def describe() -> str:
    import psutil

    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor() or platform.machine()
    memory = psutil.virtual_memory().total / 1e9
    return f"{processor}, {usable_cores()} cores, {memory:.0f} GB, {platform.system()}"
