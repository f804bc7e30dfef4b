"""Join nodes of given degrees, within their groups and between them, into a simple graph.

No step can fail or go on for ever: a stub that has no place inside its group goes outside, and
the next group makes up for it.
"""

import numpy as np

from ingest.graph import Array
from ingest.jit import jit
from ingest.models.pairset import Pairs, add, empty_set, holds, remove, set_of
from ingest.models.stubs import fisher_yates
from ingest.models.switches import switch

SWITCHES = 4  # for each inside edge. Each moves two edges, so e⁻⁸ of them are never tried
STRICT_TRIES, TRIES = 300, 3000  # to mend an outside edge; after the first, it may lie inside


@jit()
def assign(rng: np.random.Generator, needs: Array, sizes: Array) -> Array:
    """The node at each place. Needs ascend and sizes descend, and the neediest choose first.

    A node takes a random free place in a group larger than its need, or else in the largest left.
    """
    n = len(needs)
    node_at, free = np.empty(n, np.int32), np.arange(n)
    group, opened = 0, 0
    for taken in range(n):
        node = n - 1 - taken
        while group < len(sizes) and (sizes[group] > needs[node] or opened == taken):
            opened, group = opened + sizes[group], group + 1
        pick = taken + int(rng.random() * (opened - taken))
        node_at[free[pick]], free[pick] = node, free[taken]
    return node_at


@jit()
def wire(rng: np.random.Generator, degrees: Array, sizes: Array, mu: float) -> Pairs:
    """The nodes stand group by group."""
    pairs, count = np.empty((degrees.sum() // 2, 2), np.int32), 0
    outside, group = degrees.copy(), np.repeat(np.arange(len(sizes)), sizes)
    first, owed = 0, 0.0
    for size in sizes:
        own = degrees[first : first + size]
        wanted = (1 - mu) * own.sum() + owed
        inside = _rounded(rng, own, mu, wanted)
        made = _havel_hakimi(inside, pairs[count:])
        block = pairs[count : count + made]
        switch(rng, block, SWITCHES * made, True)
        block += first
        for end in block.ravel():
            outside[end] -= 1
        first, count, owed = first + size, count + made, wanted - 2 * made
    count += _between(rng, outside, group, pairs[:count], pairs[count:])
    return pairs[:count]


@jit()
def _rounded(rng: np.random.Generator, degrees: Array, mu: float, wanted: float) -> Array:
    """Inside degrees within 1 of (1 - mu) d, whose sum is even and as near `wanted` as can be."""
    exact = (1 - mu) * degrees
    inside = np.minimum(exact + 1e-9, len(degrees) - 1).astype(np.int32)
    lack = 2 * int(wanted / 2 + 0.5) - inside.sum()
    # Pareto sampling, so that a node's chance of rounding up is close to its fraction.
    fractions, draws = np.maximum(exact - inside, 1e-9), rng.random(len(degrees))
    for node in np.argsort(draws * (1 - fractions) / ((1 - draws) * fractions)):
        if lack > 0 and inside[node] < min(degrees[node], len(degrees) - 1):
            inside[node], lack = inside[node] + 1, lack - 1
    if inside.sum() % 2:
        inside[inside.argmax()] -= 1
    return inside


@jit()
def _havel_hakimi(degrees: Array, pairs: Pairs) -> int:
    """Each node in turn joins those with most stubs left, which fails only if all ways do."""
    order = np.argsort(-degrees, kind="mergesort")
    left, count, n = -degrees[order], 0, len(order)  # negated, so that they ascend
    for i in range(n - 1):
        last = min(i - left[i], i + np.searchsorted(left[i + 1 :], 0))
        if last <= i:
            break
        # Among equals the last are taken, which keeps the rest in order.
        low = i + 1 + np.searchsorted(left[i + 1 :], left[last])
        high = i + 1 + np.searchsorted(left[i + 1 :], left[last], "right")
        for j in range(i + 1, last + 1):
            at = j if j < low else j + high - 1 - last
            pairs[count, 0], pairs[count, 1] = order[i], order[at]
            left[at], count = left[at] + 1, count + 1
    return count


@jit()
def _between(
    rng: np.random.Generator, degrees: Array, group: Array, inside: Pairs, pairs: Pairs
) -> int:
    """Match the stubs at random, and switch loops, repeats and inside edges away."""
    stubs = np.repeat(np.arange(len(degrees)).astype(np.int32), degrees)
    fisher_yates(stubs, rng.random(len(stubs)))
    n, count, bad = len(degrees), 0, 0
    joined = empty_set(n, len(stubs) // 2)
    for edge in range(len(stubs) // 2):
        i, j = stubs[2 * edge], stubs[2 * edge + 1]
        if group[i] == group[j] or holds(joined, i, j):
            stubs[2 * bad], stubs[2 * bad + 1], bad = i, j, bad + 1
        else:
            add(joined, i, j)
            pairs[count, 0], pairs[count, 1], count = i, j, count + 1
    within, listed = joined, False  # the inside edges, which are listed only if they are needed

    def allowed(i: int, j: int, strict: bool) -> bool:
        if i == j or holds(joined, i, j):
            return False
        return group[i] != group[j] or not (strict or holds(within, i, j))

    for edge in range(bad):
        for attempt in range(TRIES):
            strict = attempt < STRICT_TRIES
            if not (strict or listed):
                within, listed = set_of(n, inside), True
            # Its second stub may change places with that of an edge still to be mended.
            other = 2 * (edge + int(rng.random() * (bad - edge))) + 1
            stubs[2 * edge + 1], stubs[other] = stubs[other], stubs[2 * edge + 1]
            i, j = stubs[2 * edge], stubs[2 * edge + 1]
            if not allowed(i, j, strict):
                if not count:
                    continue
                pick, side = divmod(int(rng.random() * 2 * count), 2)
                x, y = pairs[pick, side], pairs[pick, 1 - side]
                if not (allowed(i, x, strict) and allowed(j, y, strict)):
                    continue
                remove(joined, x, y)
                add(joined, j, y)
                pairs[pick, side], j = j, x
            add(joined, i, j)
            pairs[count, 0], pairs[count, 1], count = i, j, count + 1
            break
    return count
