"""Random edges and edge switches."""

import numpy as np
from numpy.typing import NDArray

from ingest.jit import jit, prefetch
from ingest.models.pairset import Pairs, PairSet, add, empty_set, fetch, holds, remove, set_of

Nodes = NDArray[np.int32]

BATCH = 32  # attempts, whose memory is fetched in stages before any is made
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
    joined = set_of(int(ends.max()) + 1 if len(ends) else 0, pairs[: len(pairs) * simple])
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
    joined, ends, m = set_of(int(pairs.max()) + 1, pairs), pairs.ravel(), len(pairs)
    # Each node's neighbours stand together, and `place` says where each end's neighbour is.
    starts = np.cumsum(np.bincount(ends + 1)).astype(np.int32)
    cursor, place, neighbours = starts.copy(), np.empty_like(ends), np.empty_like(ends)
    for end, node in enumerate(ends):
        place[end], neighbours[cursor[node]] = cursor[node], ends[end ^ 1]
        cursor[node] += 1
    reach = max(SMALL_COMPONENT, SEARCH_WORK // m)
    seen, queue = np.zeros(len(starts), np.int64), np.empty(len(starts), np.int32)

    drawn, shares = np.empty((2, BATCH), np.int64), np.empty(BATCH)
    for first in range(0, attempts, BATCH):
        count = min(BATCH, attempts - first)
        for at in range(count):
            drawn[0, at], shares[at] = int(rng.random() * m), rng.random()
            prefetch(blocks, 2 * drawn[0, at])
        for at in range(count):
            low, high = blocks[drawn[0, at], 0], blocks[drawn[0, at], 1]
            drawn[1, at] = low + int(shares[at] * (high - low))
            for side in range(2):
                prefetch(ends, 2 * drawn[side, at])
                prefetch(place, 2 * drawn[side, at])
        for at in range(count):
            for side in range(2):
                a, b = 2 * drawn[side, at], 2 * drawn[1 - side, at]
                fetch(joined, ends[a], ends[a + 1])
                fetch(joined, ends[a], ends[b + 1])
                prefetch(neighbours, place[a])
                prefetch(neighbours, place[a + 1])
                prefetch(starts, ends[a])
        for at in range(count):
            a, b, mark = 2 * drawn[0, at], 2 * drawn[1, at], 2 * (first + at)
            i, x, j, y = ends[a], ends[a + 1], ends[b], ends[b + 1]
            if holds(joined, i, y) or holds(joined, j, x):
                continue
            _exchange(ends, place, neighbours, a, b)
            if _is_cut_off(starts, neighbours, i, j, reach, seen, mark + 1, queue) or _is_cut_off(
                starts, neighbours, j, i, reach, seen, mark + 2, queue
            ):
                _exchange(ends, place, neighbours, a, b)
            else:
                _rewire(joined, i, x, j, y)


@jit(forceinline=True, _nrt=False)
def _exchange(ends: Nodes, place: Nodes, neighbours: Nodes, a: int, b: int) -> None:
    """The second ends of the edges whose first ends are a and b."""
    ends[a + 1], ends[b + 1] = ends[b + 1], ends[a + 1]
    place[a + 1], place[b + 1] = place[b + 1], place[a + 1]
    for end in (a, a + 1, b, b + 1):
        neighbours[place[end]] = ends[end ^ 1]


@jit(forceinline=True, _nrt=False)
def _is_cut_off(
    starts: Nodes,
    neighbours: Nodes,
    node: int,
    other: int,
    reach: int,
    seen: NDArray[np.int64],
    mark: int,
    queue: Nodes,
) -> bool:
    """Whether a search from the node ends within `reach` stubs, without meeting the other."""
    queue[0], at, size, met = node, 0, 1, starts[node + 1] - starts[node]
    while met <= reach:
        if at == size:
            return True
        seen[node] = mark
        for stub in range(starts[queue[at]], starts[queue[at] + 1]):
            neighbour = neighbours[stub]
            if neighbour == other:
                return False
            if seen[neighbour] != mark:
                queue[size], seen[neighbour], size = neighbour, mark, size + 1
                met += starts[neighbour + 1] - starts[neighbour]
        at += 1
    return False
