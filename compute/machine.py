"""What this machine offers a run, and what fits in it."""

import bisect
import math
import os
import platform
import re
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
lazy import loky
lazy import psutil
lazy from threadpoolctl import ThreadpoolController, threadpool_limits

from store.errors import InputError

WORKER_BYTES = 300e6  # the interpreter, the libraries and the compiled kernels
PAIR_BYTES = 12  # in float64, which any graph may need: the tiles and reflectors, or A² and M
EDGE_BYTES = 64
NODE_BYTES = 250  # of the sparse solvers
HISTORY_BYTES = 320_000_000  # Lanczos vectors beyond this are not kept, but made again
MOST_ENTRIES = 2 * 10**9  # of an adjacency matrix, whose indices have 32 bits
MEMBERSHIP, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")

# One process a core, so each keeps to one thread.
ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
        *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS", "PJRT_NPROC"),
    ),
    "1",
)


def usable_cores() -> int:
    """The cores left by affinity masks, a batch job's share, and the quota of every cgroup."""
    limits = [float(loky.cpu_count()), *_slurm("CPUS_PER_TASK")]
    for folder in _cgroups("cpu"):
        quota = _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(quota) == 2:
            limits.append(quota[0] / quota[1])
    return max(math.ceil(min(limits)), 1)


def threads() -> int:
    """For one call's own work: as many as NumPy would use, and so one in a worker."""
    libraries, cores = _blas()
    return min(cores, *(each.num_threads for each in libraries)) if libraries else 1


@cache
def _blas() -> tuple[list[Any], int]:
    return ThreadpoolController().select(user_api="blas").lib_controllers, usable_cores()


def usable_memory() -> int:
    """Free bytes, within what is left of the limits of this process's container or batch job."""
    megabytes = _slurm("MEM_PER_NODE") or [each * usable_cores() for each in _slurm("MEM_PER_CPU")]
    limits = [int(psutil.virtual_memory().available), *(each * 2**20 for each in megabytes)]
    for folder in _cgroups("memory"):
        for limit in _numbers(folder, "memory.max", "memory.limit_in_bytes"):
            used = sum(_numbers(folder, "memory.current", "memory.usage_in_bytes"))
            # Cached files count as used, but give way.
            scope = "total_" if (folder / "memory.usage_in_bytes").exists() else ""
            stat = _text(folder / "memory.stat")
            cached = re.findall(rf"^{scope}(?:in)?active_file (\d+)", stat, re.MULTILINE)
            limits.append(max(limit - used + sum(map(int, cached)), 0))
    return min(limits)


def _slurm(name: str) -> list[int]:
    text = os.environ.get(f"SLURM_{name}", "")
    return [int(text)] if text.isdigit() and int(text) else []


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of each above it, in versions 1 and 2."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            inner = Path(group.lstrip("/"))
            yield from (CGROUPS / controllers / folder for folder in (inner, *inner.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """Those in the files that exist. No limit is written `max` or -1, and so gives none."""
    return [int(word) for name in names for word in _text(folder / name).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def worker_bytes(n: int, k: float, dense: bool = True) -> float:
    solver = PAIR_BYTES * n**2 if dense else NODE_BYTES * n + min(HISTORY_BYTES, 3000 * n)
    return WORKER_BYTES + solver + EDGE_BYTES * n * k / 2


def require_room(n: int, k: float, free: float, dense: bool = True) -> None:
    """Refuse a graph that not even one worker could hold."""

    def too_large(size: int) -> bool:
        return worker_bytes(size, k, dense) > free or size * max(k, 1) > MOST_ENTRIES

    if too_large(n):
        sparser = ", or --measure extremes" if dense else ""
        largest = 2 * (bisect.bisect(range(0, min(n, 2**31), 2), False, key=too_large) - 1)
        raise InputError(
            f"n = {n} needs {worker_bytes(n, k, dense) / 1e9:,.1f} GB, and {free / 1e9:.1f} GB of "
            f"memory is free. Use n from 4 to {largest}{sparser}."
            if worker_bytes(n, k, dense) > free
            else f"n = {n} gives more than a billion edges. Use n from 4 to {largest}."
        )


@cache
def flops() -> float:
    """One core's float32 matrix-product speed, which scales the time estimates."""
    matrix, times = np.ones((384, 384), np.float32), []
    with threadpool_limits(1):
        for _ in range(4):
            start = time.perf_counter()
            _ = matrix @ matrix
            times.append(time.perf_counter() - start)
    return 2 * len(matrix) ** 3 / min(times)


def describe() -> str:
    lines = _text(Path("/proc/cpuinfo")).splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor() or platform.machine()
    memory = psutil.virtual_memory().total / 1e9
    return f"{processor}, {usable_cores()} cores, {memory:.0f} GB, {platform.system()}"
