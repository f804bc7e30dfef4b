"""Two groups in which every node has c_in inside and c_out outside neighbours."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ingest.graph import Graph, from_rows
from ingest.jit import jit
from ingest.models.limits import LocalLimit, NoTheoryError
from ingest.models.stubs import StubModel, shuffled

Nodes = NDArray[np.int32]

# Repairs leave a trace where they are a large part of a graph. Further random switches, whose
# stationary law is uniform, wash it out: this many, and more for each repair.
SWITCHES, SWITCHES_A_REPAIR = 500, 4
ATTEMPTS_A_REPAIR = 1000


@dataclass(frozen=True, eq=False)
class Regular(StubModel):
    """A simple graph. Its three blocks are independent."""

    name = "regular"

    def valid_c_ins(self) -> range:
        half, k = self.n // 2, int(self.k)
        least, step = max(k - half, 0), 1 + half % 2  # a group's inside stubs must pair up
        return range(least + least % step, min(k, half - 1) + 1, step)

    def local_limit(self) -> LocalLimit:
        if self.k < 3:
            raise NoTheoryError("a regular graph of degree under 3 does not branch")
        return LocalLimit(self.k, 2, is_regular=True)

    def sample(self, rng: np.random.Generator) -> Graph:
        n, half, k, c_in = self.n, self.n // 2, int(self.k), self.c_in
        neighbours = np.empty((n, k), np.int32)
        neighbours[:half, :c_in] = _block(rng, half, c_in, bipartite=False)
        neighbours[half:, :c_in] = _block(rng, half, c_in, bipartite=False) + half
        neighbours[:, c_in:] = _block(rng, n, self.c_out, bipartite=True)
        starts = np.arange(n + 1, dtype=np.int32) * k
        return Graph(from_rows(starts, neighbours.ravel()), self.labels)


def _block(rng: np.random.Generator, n: int, degree: int, bipartite: bool) -> Nodes:
    """Each node's neighbours in a random regular graph, within one group or between two."""
    most = n // 2 if bipartite else n - 1
    if 2 * degree > most:  # switches seldom succeed in a dense graph, so draw its complement
        side = np.arange(n) // (n // 2) if bipartite else np.arange(n)
        joined = side[:, None] != side
        np.put_along_axis(joined, _block(rng, n, most - degree, bipartite), False, axis=1)
        return joined.nonzero()[1].astype(np.int32).reshape(n, degree)

    stubs, middle = np.arange(n * degree, dtype=np.int32), n * degree // 2
    neighbours = np.empty((n, degree), np.int32)
    while degree:  # only a tiny graph can get stuck in repair and need a second try
        shuffled(rng, stubs[middle:] if bipartite else stubs)
        if _pair_up(rng, stubs, neighbours, middle if bipartite else 2 * middle):
            break
    return neighbours


@jit()
def _pair_up(rng: np.random.Generator, stubs: Nodes, neighbours: Nodes, choices: int) -> bool:
    """Join the two halves of `stubs`, and switch loops and repeats away. False if that fails.

    Stub s belongs to node s // degree. A switch takes two of the first `choices` stubs.
    """
    (n, degree), flat, middle = neighbours.shape, neighbours.ravel(), len(stubs) // 2
    partner, width = np.empty(len(stubs), np.int32), np.uint32(degree)
    for a, b in zip(stubs[:middle], stubs[middle:]):  # noqa: B905  (Numba's zip has no `strict`)
        partner[a], partner[b] = b, a
    for stub in range(len(stubs)):
        flat[stub] = np.uint32(partner[stub]) // width

    def switch(a: int, b: int) -> bool:
        """Exchange the partners of two stubs, unless that makes a loop or a repeat."""
        i, j, x, y = a // degree, b // degree, flat[a], flat[b]
        clashes = (i == y) + (j == x) + (i == j) + (x == y) + (i == x and j == y)
        for slot in range(degree):
            clashes += (neighbours[i, slot] == y) + (neighbours[j, slot] == x)
        if not clashes:
            of_a, of_b = partner[a], partner[b]
            partner[a], partner[of_b], flat[a], flat[of_b] = of_b, a, y, i
            partner[b], partner[of_a], flat[b], flat[of_a] = of_a, b, x, j
        return not clashes

    repairs, seen_by = 0, np.full(n, -1, np.int32)
    for i in range(choices // degree):
        seen_by[i] = i
        for stub in range(i * degree, (i + 1) * degree):
            if seen_by[flat[stub]] == i:
                repairs, attempts = repairs + 1, 0
                while not switch(stub, int(rng.random() * choices)):
                    if (attempts := attempts + 1) > ATTEMPTS_A_REPAIR:
                        return False
            seen_by[flat[stub]] = i
    for _ in range(SWITCHES + SWITCHES_A_REPAIR * repairs):
        switch(int(rng.random() * choices), int(rng.random() * choices))
    return True
