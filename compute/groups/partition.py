"""A partition's likelihood, and the moves of nodes and merges of groups that raise it.

In the model a share μ of the edges ignore the groups, and the rest lie within them. So a pair in
a group with a share f of the edge ends is μ + (1 - μ)/f times as likely as the degrees say. With
one parameter for all groups, a dense core is not taken for a group of its own.

    Prokhorenkova and Tikhonov, Community detection through likelihood optimization, WWW (2019).
    Zhang and Peixoto, Statistical inference of assortative community structures, Phys. Rev.
    Research 2 (2020), for the cost of naming the groups.
"""

import copy
import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import triu
from scipy.special import gammaln

from compute.detection.belief_propagation import ends_between
from compute.groups.prepared import Prepared
from ingest.graph import Array
from ingest.jit import jit

LEAST_EVIDENCE = math.log(3)  # lesser odds are “barely worth mentioning” (Jeffreys, 1961)
WATCHED = 3  # groups for each node, whose chances are added up while it is sampled


class Partition:
    """Each group has some nodes. `mass` is its share of each side's edge ends."""

    def __init__(self, network: Prepared, group: Array, mixing: float = 0.5) -> None:
        self.network, self.mixing = network, mixing
        sizes, a = np.bincount(group), network.graph.adjacency
        self.group = (np.cumsum(sizes > 0, dtype=np.int32) - 1)[group]
        self.sizes, self.q = sizes[sizes > 0], int(np.count_nonzero(sizes))
        self.mass = network.mass(self.group, self.q, network.shares)
        self.inside = _inside_edges(a.indptr, a.indices, a.data, self.group, self.q)

    def _gains(self, inside: Array, mass: Array) -> Array:
        return _gains(inside, mass[0], mass[-1], 1 / self.mixing - 1)

    def fitted(self, most: float = 1) -> Partition:
        """With its likeliest μ, by expectation maximisation."""
        edges, boost, mixing = self.network.total / 2, _boost(self.mass[0], self.mass[-1]), 0.5
        for _ in range(30):
            planted = self.inside @ (1 - 1 / (1 + boost * (1 / mixing - 1)))
            mixing = float(edges - planted + 0.5) / (edges + 1)
        twin = copy.copy(self)
        twin.mixing = min(mixing, most)
        return twin

    @property
    def score(self) -> float:
        """The log of its odds against one group: the nats that it saves in describing the edges."""
        if self.q == 1:
            return 0.0
        edges = self.network.total / 2
        fit = self._gains(self.inside, self.mass).sum() + edges * math.log(self.mixing)
        return float(fit - cost_of_labels(self.sizes, edges))

    def swept(self, rng: np.random.Generator, sweeps: int, drawn: bool) -> Partition:
        """Each node in turn takes its likeliest group, or one that is `drawn` from its law."""
        unwatched = np.empty((0, WATCHED), np.int32), np.empty((0, WATCHED))
        *_, (group, _, _) = self._sweeps(rng, sweeps, drawn, *unwatched)
        return Partition(self.network, group, self.mixing)

    def sample(self, rng: np.random.Generator, sweeps: int, seen: Array, chances: Array) -> Array:
        """Add up the nodes' chances, and give each group's mean share of its ends inside."""
        states = self._sweeps(rng, sweeps, True, seen, chances)
        inside, mass = np.sum([(inside.copy(), mass.mean(0)) for _, mass, inside in states], axis=0)
        return 2 * inside / np.maximum(mass * self.network.total, 1e-9)

    def _sweeps(
        self, rng: np.random.Generator, sweeps: int, drawn: bool, seen: Array, chances: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        a, odds = self.network.graph.adjacency, 1 / self.mixing - 1
        graph = a.indptr, a.indices, a.data, self.network.shares, self.network.sides
        group, sizes = self.group.copy(), self.sizes.copy()
        mass, inside = self.mass.copy(), self.inside.copy()
        for _ in range(sweeps):
            _sweep(rng, *graph, group, sizes, mass, inside, odds, drawn, seen, chances)
            yield group, mass, inside

    def merged(self, most: int, forced: bool = False) -> Partition:
        """Up to `most` of the best pairs are joined, but unless `forced` only if they gain."""
        n, q, sizes, mass = len(self.group), self.q, self.sizes, self.mass
        between = triu(ends_between(self.network.graph, self.group, q), 1).tocoo()
        a, b, joining = between.row, between.col, between.data
        if forced:  # groups with no edge between them may have to join, the smallest first
            apart = np.argsort(sizes)[: q - q % 2].reshape(-1, 2).T
            a, b = np.append(a, apart[0]), np.append(b, apart[1])
            joining = np.append(joining, np.zeros(q // 2))
        own = self._gains(self.inside, mass) + gammaln(sizes + 1)
        gains = self._gains(self.inside[a] + self.inside[b] + joining, mass[:, a] + mass[:, b])
        gains += gammaln(sizes[a] + sizes[b] + 1) - own[a] - own[b]
        gains += math.log((n - q + 1) / (q * max(q - 1, 1)))  # one size fewer is to be stated
        order = np.argsort(-gains)[: len(gains) if forced else np.count_nonzero(gains > 0)]
        names = _paired(a[order].astype(np.int32), b[order].astype(np.int32), q, most)
        return Partition(self.network, names[self.group], self.mixing)


def cost_of_labels(sizes: Array, edges: float) -> float:
    """In nats: of stating μ, the sizes, and then each node's group. The groups' order is free."""
    n, q = sizes.sum(), len(sizes)
    of_sizes = gammaln(n) - gammaln(q) - gammaln(n - q + 1)
    of_nodes = gammaln(n + 1) - gammaln(sizes + 1).sum() - gammaln(q + 1)
    return float(math.log(edges + 1) / 2 + of_sizes + of_nodes)


@jit(forceinline=True)
def _boost(left: Array, right: Array) -> Array:
    """1/f, from a group's shares of each side's edge ends. With one side those are the same."""
    return (left + right) / (2 * left * right + 1e-30)


@jit(forceinline=True)
def _gains(inside: Array, left: Array, right: Array, odds: float) -> Array:
    """What a group's inside edges add to the log-likelihood, over that of outside ones."""
    return inside * np.log(1 + odds * _boost(np.abs(left), np.abs(right)))


@jit()
def _inside_edges(indptr: Array, indices: Array, weights: Array, group: Array, q: int) -> Array:
    inside = np.zeros(q)
    for i in range(len(group)):
        total = 0.0
        for at in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            total += weights[at] * (group[np.uint32(indices[at])] == group[i])
        inside[group[i]] += total / 2
    return inside


@jit()
def _paired(firsts: Array, seconds: Array, q: int, most: int) -> Array:
    """Each group's new name. A pair is joined only if it comes first for both of its groups."""
    names, met = np.arange(q), np.zeros(q, np.bool_)
    for at, a in enumerate(firsts):
        b = seconds[at]
        if most and not (met[a] or met[b]):
            names[b], most = a, most - 1
        met[a] = met[b] = True
    return names


@jit(fastmath=True)
def _sweep(
    rng: np.random.Generator,
    indptr: Array,
    indices: Array,
    weights: Array,
    shares: Array,
    side: Array,
    group: Array,
    sizes: Array,
    mass: Array,
    inside: Array,
    odds: float,
    drawn: bool,
    seen: Array,
    chances: Array,
) -> None:
    """A node weighs its neighbours' groups, and one more that stands for all the others."""
    n, q, last = len(group), len(sizes), len(mass) - 1
    ties, options, logs = np.zeros(q), np.empty(q + 1, np.int32), np.empty(q + 1)
    own = np.array([_gains(inside[a], mass[0, a], mass[last, a], odds) for a in range(q)])
    for i in range(n):
        count, old = 0, group[i]
        for at in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            a = np.uint32(group[np.uint32(indices[at])])
            options[count] = a
            count += ties[a] == 0
            ties[a] += weights[at]
        sizes[old], inside[old] = sizes[old] - 1, inside[old] - ties[old]
        mass[side[i], old] -= shares[i]
        own[old] = _gains(inside[old], mass[0, old], mass[last, old], odds)
        others = n - 1
        for a in options[:count]:
            others -= sizes[a]
        stranger = old if ties[old] == 0 and sizes[old] else group[int(rng.random() * n)]
        if ties[stranger] == 0 and sizes[stranger]:
            options[count], count = stranger, count + 1

        left, right, best = shares[i] * (side[i] == 0), shares[i] * (side[i] == last), 0
        for at in range(count):
            a = options[at]
            logs[at] = (
                _gains(inside[a] + ties[a], mass[0, a] + left, mass[last, a] + right, odds) - own[a]
            )
            best = at if logs[at] > logs[best] else best
        top, total = logs[best], 0.0
        for at in range(count):
            a = options[at]
            logs[at] = (sizes[a] + 1 if ties[a] else others) * math.exp(max(logs[at] - top, -50.0))
            total += logs[at]
            best = at if logs[at] > logs[best] or at == 0 else best
        if len(seen):
            _watch(seen[i], chances[i], options[:count], logs, total)
        if drawn:
            draw, best = rng.random() * total, count - 1
            for at in range(count):
                draw -= logs[at]
                if draw < 0:
                    best = at
                    break

        group[i] = new = options[best]
        sizes[new], inside[new] = sizes[new] + 1, inside[new] + ties[new]
        mass[side[i], new] += shares[i]
        own[new] = _gains(inside[new], mass[0, new], mass[last, new], odds)
        for a in options[:count]:
            ties[a] = 0


@jit(forceinline=True)
def _watch(seen: Array, chances: Array, options: Array, weights: Array, total: float) -> None:
    """Add up the chances of a node's likeliest few groups. A likelier one displaces the least."""
    for at, a in enumerate(options):
        chance, place = weights[at] / total, 0
        for slot in range(WATCHED):
            if seen[slot] == a:
                chances[slot], chance = chances[slot] + chance, 0.0
            place = slot if chances[slot] < chances[place] else place
        if chance > chances[place]:
            seen[place], chances[place] = a, chance
