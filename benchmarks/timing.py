"""Clocks, and the one way that a comparison is printed."""

import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def best(call: Callable[[], object], seconds: float = 1) -> float:
    """The least time of as many calls as fit in `seconds`, and at least one."""
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts from its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)
"""


def python(*arguments: object) -> Cost:
    """Of a whole process. The memory is its peak."""
    command = [sys.executable, "-c", _METER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def show(name: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    times = f"{ours:9.3g} s   {peer:<26}{theirs:9.3g} s"
    print(f"{name:<46}{times}{theirs / ours:8.2f}×  {note}", flush=True)
