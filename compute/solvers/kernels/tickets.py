"""Counters by which threads share a kernel's tasks.

Each thread takes the next task's number, waits until the tasks that it needs are done, and does it.
So any number of threads may join at any time, and one alone does all the work.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ingest.jit import inner


@intrinsic
def fetch_add(_: Any, counters: Any, at: Any, amount: Any) -> Any:
    """Give counters[at] and add to it, as one step that orders the thread's other writes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(counters)(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[2], "acq_rel")

    return numba.int64(counters, numba.intp, numba.int64), emit


@intrinsic
def _give_way(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.FunctionType(cgutils.int32_t, [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "sched_yield"), [])

    return numba.void(), emit


@inner(_nrt=False)
def wait(counters: Any, at: int, least: int) -> None:
    """A task is too short to sleep through, but the thread that has it may need this core."""
    while fetch_add(counters, at, 0) < least:
        _give_way()
