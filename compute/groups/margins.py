"""How far each group stands above the detectability threshold.

Two groups are told apart by an eigenvalue ν of the mean branching matrix. It must pass √ν1, where
ν1 is their nodes' mean excess degree (Kesten and Stigum, 1966; Krzakala and others, 2013). Losing
a share of the edges lowers both by that share. So a margin ν/√ν1 is used up when only 1/margin² of
the edges are left.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.special import rel_entr

from compute.detection.belief_propagation import FULL_MATRIX, ends_between
from compute.groups.prepared import Prepared
from ingest.graph import Array

WINDOW = 1.7  # two groups of n nodes in all need a margin of 1 + WINDOW/∛n, as thinning shows


class Margins(NamedTuple):
    """Of each group, from the one that it is hardest to tell from."""

    nearest: Array
    margin: Array
    spare: Array  # the share of the edges that could be lost
    all_stand_out: bool  # whether every pair's ν is clear of the whole network's bulk


def least_share(network: Prepared) -> float:
    """Of the edges, that two equal groups must keep inside them to be seen."""
    return (1 + _needed(network.graph.n) / math.sqrt(max(network.branching, 1e-9))) / 2


def _needed(nodes: Any) -> Any:
    return 1 + WINDOW / np.cbrt(nodes)


def margins(network: Prepared, group: Array, inside: Array | None = None) -> Margins:
    """A partition that was fitted to the edges flatters itself, so `inside` gives the expected
    share of each group's ends within it. Without that, they are counted.
    """
    q, sizes = group.max() + 1, np.bincount(group)
    ends, mass = ends_between(network.graph, group, q), np.bincount(group, network.graph.strengths)
    # Groups are compared with their neighbours, and with the largest in case they have none.
    between, largest = triu(ends, 1).tocoo(), np.argsort(-mass)[:2]
    a = np.append(between.row, np.arange(q))
    b = np.append(between.col, np.where(np.arange(q) == largest[0], largest[1], largest[0]))

    kept, excess = _kept(ends, mass, inside, a, b), network.excess_degrees(group, q)
    branching = (mass[b] * excess[a] + mass[a] * excess[b]) / (mass[a] + mass[b])
    margin, needed = abs(kept) * np.sqrt(branching), _needed(4 / (1 / sizes[a] + 1 / sizes[b]))

    own, other = np.append(a, b), np.append(b, a)
    # A group is not lost by being mistaken for a much smaller one, unless there is no other.
    counts = (mass[other] >= mass[own] / 2) | ((own == largest[0]) & (other == largest[1]))
    order = np.lexsort((np.tile(margin, 2), ~counts, own))
    weakest = order[np.searchsorted(own[order], np.arange(q))]
    pair = weakest % len(a)
    spectral = 1 - (needed[pair] / np.maximum(margin[pair], needed[pair])) ** 2
    spare = np.maximum(spectral, _paid(kept[pair], mass, sizes))
    stand_out = abs(kept) * branching > needed * math.sqrt(network.branching)
    return Margins(other[weakest], margin[pair], spare, bool(stand_out.all()))


def _kept(ends: csr_array, mass: Array, inside: Array | None, a: Array, b: Array) -> Array:
    """The share of the contrast between groups a and b that one step along an edge keeps."""
    counted = ends.diagonal() / mass
    inside = counted if inside is None else np.where(np.isnan(inside), counted, inside)
    scale = mass @ (1 - inside) / max(mass @ (1 - counted), 1e-300)  # of the edges between groups
    # The Rayleigh quotient of the vector that is 1/mass on one group and -1/mass on the other.
    kept = mass[b] * inside[a] + mass[a] * inside[b] - 2 * scale * ends[a, b]
    if len(mass) > FULL_MATRIX:
        return kept / (mass[a] + mass[b])
    # With a full matrix that vector may be no eigenvector, so the length of its image is the guide.
    rows = scale * ends.toarray() / mass[:, None]
    np.fill_diagonal(rows, inside)
    squares = (rows[a] - rows[b]) ** 2 @ (1 / mass) / (1 / mass[a] + 1 / mass[b])
    return np.copysign(np.sqrt(squares), kept)


def _paid(kept: Array, mass: Array, sizes: Array) -> Array:
    """One of many groups outlasts the threshold, for as long as its edges pay for its labels."""
    share, portion = mass / mass.sum(), sizes / sizes.sum()
    inside = share + (1 - share) * np.clip(kept, 0, 1)
    gain = mass / 2 * (rel_entr(inside, share) + rel_entr(1 - inside, 1 - share))
    cost = sizes * np.maximum(-np.log(portion), math.log(2))
    return 1 - cost / np.maximum(gain, cost)
