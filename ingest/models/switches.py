"""Random edges and edge switches."""

import numpy as np

from ingest.jit import jit, prefetch
from ingest.models.pairset import Pairs, PairSet, add, empty_set, fetch, holds, remove, set_of

# The search for a component that a switch cuts off gives up after this many stubs, or after
# SEARCH_WORK/edges if that is more. A larger one hardly changes the spectrum by parting.
SMALL_COMPONENT, SEARCH_WORK = 32, 200_000
AHEAD, CACHED = 8, 20_000  # attempts that are fetched for; and the edges that need no fetching


@jit(forceinline=True, _nrt=False)
def _rewire(joined: PairSet, i: int, x: int, j: int, y: int) -> None:
    remove(joined, i, x)
    remove(joined, j, y)
    add(joined, i, y)
    add(joined, j, x)


@jit()
def draw_pairs(rng: np.random.Generator, n: int, pairs: Pairs) -> None:
    """Fill `pairs` with distinct pairs of distinct nodes, all sets being equally likely."""
    joined, count = empty_set(n, len(pairs)), 0
    while count < len(pairs):
        i, j = int(rng.random() * n), int(rng.random() * n)
        if i != j and not holds(joined, i, j):
            add(joined, i, j)
            pairs[count, 0], pairs[count, 1], count = i, j, count + 1


@jit()
def switch(rng: np.random.Generator, pairs: Pairs, attempts: int, simple: bool) -> None:
    """Exchange the ends of two edges, unless that makes a loop or, if `simple`, a repeat.

    A refused attempt counts as a step. That makes the chain's stationary law uniform. In a large
    graph the time goes in waiting for memory, so what a few attempts will read is fetched together.
    """
    ends = pairs.ravel()
    joined = set_of(ends.max() + 1 if len(ends) else 0, pairs[: len(pairs) * simple])
    draws = np.empty((3, AHEAD, 2), np.int64)
    for turn in range(-2, (attempts + AHEAD - 1) // AHEAD):
        later, soon, now = (turn + 2) % 3, (turn + 1) % 3, turn % 3
        for at in range(AHEAD):
            if (turn + 2) * AHEAD + at < attempts:
                for end in range(2):
                    draws[later, at, end] = int(rng.random() * len(ends))
                    prefetch(ends, draws[later, at, end])
            if simple and len(pairs) > CACHED and 0 <= (turn + 1) * AHEAD + at < attempts:
                a, b = draws[soon, at, 0], draws[soon, at, 1]
                for one in (ends[a ^ 1], ends[b ^ 1]):
                    for two in (ends[a], ends[b]):
                        fetch(joined, one, two)
            if not 0 <= turn * AHEAD + at < attempts:
                continue
            a, b = draws[now, at, 0], draws[now, at, 1]
            i, x, j, y = ends[a ^ 1], ends[a], ends[b ^ 1], ends[b]
            if i == y or j == x:
                continue
            if simple:
                if holds(joined, i, y) or holds(joined, j, x):
                    continue
                _rewire(joined, i, x, j, y)
            ends[a], ends[b] = y, x


@jit()
def switch_sides(rng: np.random.Generator, pairs: Pairs, blocks: Pairs, attempts: int) -> None:
    """Exchange the second ends of two edges of one block, unless that repeats an edge or cuts off
    a small component. The edges are sorted by block, and `blocks` gives each one's range.
    """
    joined, ends, m = set_of(pairs.max() + 1, pairs), pairs.ravel(), len(pairs)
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
        if holds(joined, i, y) or holds(joined, j, x):
            continue
        exchange(2 * one + 1, 2 * two + 1)
        if cut_off(i, j, 2 * attempt + 1) or cut_off(j, i, 2 * attempt + 2):
            exchange(2 * one + 1, 2 * two + 1)
        else:
            _rewire(joined, i, x, j, y)
