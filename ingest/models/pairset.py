"""A hash set of pairs of nodes, small enough for the cache and with no branch to mispredict.

Each row is one cache line: 15 places, and a count of the keys that spilt past it. A pair's number
is scrambled one to one. The top bits give its row and the low ones are its tag, and they overlap
in three bits. So a tag names one pair exactly, within eight rows of its own.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from ingest.jit import jit, prefetch

Pairs = NDArray[np.int32]
PairSet = NDArray[np.uint32]

PLACES, SPILT = 15, 15
MOST_LOAD = 7.7  # keys to a row, on average
ROW_SHIFT = 28


@jit()
def empty_set(n: int, pairs: int) -> PairSet:
    """With room for this many pairs of n nodes."""
    rows = 8
    while rows * MOST_LOAD < pairs or rows << ROW_SHIFT < n * (n + 1) // 2:
        rows *= 2
    memory = np.zeros(16 * rows + 16, np.uint32)
    first = -np.int64(memory.ctypes.data) % 64 // 4
    return memory[first : first + 16 * rows].reshape(rows, 16)


@jit()
def set_of(n: int, pairs: Pairs) -> PairSet:
    table = empty_set(n, len(pairs))
    for edge in range(len(pairs)):
        add(table, pairs[edge, 0], pairs[edge, 1])
    return table


@jit(forceinline=True, _nrt=False)
def _address(table: PairSet, i: int, j: int) -> tuple[Any, Any]:
    high, low, size = np.uint64(max(i, j)), np.uint64(min(i, j)), np.uint64(len(table))
    number, span = (high * high + high >> np.uint64(1)) + low, size << np.uint64(ROW_SHIFT)
    # Knuth's multiplier, the golden share of the span, made odd.
    multiplier = size * np.uint64(0x9E3779B) + (
        np.uint64(0x97F4A7C1) * size >> np.uint64(32)
    ) | np.uint64(1)
    scrambled = number * multiplier & span - np.uint64(1)
    return scrambled >> np.uint64(ROW_SHIFT), np.uint32(scrambled | np.uint64(1 << 31))


@jit(forceinline=True, _nrt=False)
def _following(table: PairSet, row: Any) -> Any:
    return row + np.uint64(1) & np.uint64(len(table) - 1)


@jit(forceinline=True, _nrt=False)
def _free(table: PairSet, row: Any) -> Any:
    return matches(table, row, np.uint32(0)) & (1 << PLACES) - 1


@jit(forceinline=True, _nrt=False)
def fetch(table: PairSet, i: int, j: int) -> None:
    prefetch(table, 16 * np.int64(_address(table, i, j)[0]))


@jit(forceinline=True, _nrt=False)
def holds(table: PairSet, i: int, j: int) -> bool:
    row, tag = _address(table, i, j)
    while not matches(table, row, tag):
        if not table[row, SPILT]:
            return False
        row = _following(table, row)
    return True


@jit(forceinline=True, _nrt=False)
def add(table: PairSet, i: int, j: int) -> None:
    """A pair that it lacks."""
    row, tag = _address(table, i, j)
    while not _free(table, row):
        table[row, SPILT] += 1
        row = _following(table, row)
    table[row, trailing_zeros(_free(table, row))] = tag


@jit(forceinline=True, _nrt=False)
def remove(table: PairSet, i: int, j: int) -> None:
    """A pair that it holds."""
    row, tag = _address(table, i, j)
    while not matches(table, row, tag):
        table[row, SPILT] -= 1
        row = _following(table, row)
    table[row, trailing_zeros(matches(table, row, tag))] = 0


@intrinsic
def matches(_: Any, table: Any, row: Any, tag: Any) -> Any:
    """A bit for each of the row's entries that equals the tag, in one instruction."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(ir.IntType(32), 16)
        data = context.make_array(table)(context, builder, args[0]).data
        entries = builder.load(builder.gep(builder.bitcast(data, line.as_pointer()), [args[1]]))
        first = builder.insert_element(line(ir.Undefined), args[2], ir.IntType(32)(0))
        equal = builder.icmp_unsigned(
            "==", entries, builder.shuffle_vector(first, first, line(None))
        )
        return builder.zext(builder.bitcast(equal, ir.IntType(16)), ir.IntType(64))

    return types.int64(table, types.uint64, types.uint32), emit
