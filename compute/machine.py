"""What this machine offers a run, and what fits in it.

Libraries are imported where they are used, so that the device path runs with few installed.
"""

import math
import platform
import time
from functools import cache
from pathlib import Path

import numpy as np

from store.errors import InputError

WORKER_BYTES = 300e6  # the interpreter, the libraries and the compiled kernels
PAIR_BYTES = 12  # in float64, which any graph may need: the tiles and reflectors, or A² and M
EDGE_BYTES = 80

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


def worker_bytes(n: int, k: float) -> float:
    return WORKER_BYTES + PAIR_BYTES * n**2 + EDGE_BYTES * n * k / 2


def require_room(n: int, k: float, free: float) -> None:
    """Refuse a graph that not even one worker could hold."""
    if worker_bytes(n, k) > free:
        linear, room = EDGE_BYTES * k / 4, max(free - WORKER_BYTES, 0)
        largest = (math.sqrt(linear**2 + PAIR_BYTES * room) - linear) / PAIR_BYTES
        raise InputError(
            f"n = {n} needs {worker_bytes(n, k) / 1e9:,.1f} GB for its dense matrix, and "
            f"{free / 1e9:.1f} GB of memory is free. Use n from 4 to {int(largest) // 2 * 2}."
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
