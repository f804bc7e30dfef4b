"""Random edges and edge switches, over a hash set of the pairs that are joined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.jit import jit

Pairs = NDArray[np.int32]
Slots = NDArray[Any]  # open addressing; 0 is free, and is no pair's key

# The search for a component that a switch cuts off gives up after this many stubs, or after
# SEARCH_WORK/edges if that is more. A larger one hardly changes the spectrum by parting.
SMALL_COMPONENT, SEARCH_WORK = 32, 200_000


@jit()
def key_of(i: int, j: int) -> int:
    return np.int64(max(i, j)) << 32 | min(i, j)  # type: ignore[return-value]


@jit()
def _home(slots: Slots, key: int) -> int:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(32)) & len(slots) - 1  # type: ignore[return-value]


@jit()
def find(slots: Slots, key: int) -> int:
    """The slot that holds the key, or else the free one where it belongs."""
    at = _home(slots, key)
    while slots[at] != 0 and slots[at] != key:
        at = at + 1 & len(slots) - 1
    return at


@jit()
def remove(slots: Slots, key: int) -> None:
    """Later keys move back into the gap, so that no search ends early."""
    gap, mask = find(slots, key), len(slots) - 1
    at = gap + 1 & mask
    while slots[at] != 0:
        if at - _home(slots, slots[at]) & mask >= at - gap & mask:
            slots[gap], gap = slots[at], at
        at = at + 1 & mask
    slots[gap] = 0


@jit(forceinline=True)
def _rewire(slots: Slots, i: int, x: int, j: int, y: int) -> None:
    remove(slots, key_of(i, x))
    remove(slots, key_of(j, y))
    slots[find(slots, key_of(i, y))] = key_of(i, y)
    slots[find(slots, key_of(j, x))] = key_of(j, x)


@jit()
def free_slots(pairs: int) -> Slots:
    return np.zeros(2 ** int(np.log2(pairs + 1) + 2.5), np.int64)


@jit()
def draw_pairs(rng: np.random.Generator, n: int, pairs: Pairs) -> None:
    """Fill `pairs` with distinct pairs of distinct nodes, all sets being equally likely."""
    slots, count = free_slots(len(pairs)), 0
    while count < len(pairs):
        i, j = int(rng.random() * n), int(rng.random() * n)
        at = find(slots, key_of(i, j))
        if i != j and slots[at] == 0:
            slots[at], pairs[count, 0], pairs[count, 1] = key_of(i, j), i, j
            count += 1


@jit()
def switch(rng: np.random.Generator, pairs: Pairs, attempts: int, simple: bool) -> None:
    """Exchange the ends of two edges, unless that makes a loop or, if `simple`, a repeat.

    A refused attempt counts as a step. That makes the chain's stationary law uniform.
    """
    slots, ends = free_slots(len(pairs) if simple else 0), pairs.ravel()
    for edge in range(len(pairs) if simple else 0):
        key = key_of(pairs[edge, 0], pairs[edge, 1])
        slots[find(slots, key)] = key
    for _ in range(attempts):
        a, b = int(rng.random() * len(ends)), int(rng.random() * len(ends))
        i, x, j, y = ends[a ^ 1], ends[a], ends[b ^ 1], ends[b]
        if i == y or j == x:
            continue
        if simple:
            if slots[find(slots, key_of(i, y))] or slots[find(slots, key_of(j, x))]:
                continue
            _rewire(slots, i, x, j, y)
        ends[a], ends[b] = y, x


@jit()
def switch_sides(rng: np.random.Generator, pairs: Pairs, blocks: Pairs, attempts: int) -> None:
    """Exchange the second ends of two edges of one block, unless that repeats an edge or cuts off
    a small component. The edges are sorted by block, and `blocks` gives each one's range.
    """
    slots, ends, m = free_slots(len(pairs)), pairs.ravel(), len(pairs)
    for edge in range(m):
        key = key_of(pairs[edge, 0], pairs[edge, 1])
        slots[find(slots, key)] = key
    # Each node's places in `ends`, which stand together in `stubs`.
    stubs = np.argsort(ends, kind="mergesort")
    starts, place = np.searchsorted(ends[stubs], np.arange(ends.max() + 2)), np.argsort(stubs)
    reach = max(SMALL_COMPONENT, SEARCH_WORK // m)
    seen, queue = np.zeros(len(starts), np.int64), np.empty(len(starts), np.int32)

    def exchange(a: int, b: int) -> None:
        ends[a], ends[b] = ends[b], ends[a]
        stubs[place[a]], stubs[place[b]] = b, a
        place[a], place[b] = place[b], place[a]

    def cut_off(node: int, other: int, mark: int) -> bool:
        queue[0], seen[node], at, size, met = node, mark, 0, 1, 0
        while at < size:
            first, last = starts[queue[at]], starts[queue[at] + 1]
            met += last - first
            if met > reach:
                return False
            for stub in stubs[first:last]:
                neighbour = ends[stub ^ 1]
                if neighbour == other:
                    return False
                if seen[neighbour] != mark:
                    queue[size], seen[neighbour], size = neighbour, mark, size + 1
            at += 1
        return True

    for attempt in range(attempts):
        one = int(rng.random() * m)
        two = blocks[one, 0] + int(rng.random() * (blocks[one, 1] - blocks[one, 0]))
        (i, x), (j, y) = pairs[one], pairs[two]
        if slots[find(slots, key_of(i, y))] or slots[find(slots, key_of(j, x))]:
            continue
        exchange(2 * one + 1, 2 * two + 1)
        if cut_off(i, j, 2 * attempt + 1) or cut_off(j, i, 2 * attempt + 2):
            exchange(2 * one + 1, 2 * two + 1)
        else:
            _rewire(slots, i, x, j, y)
