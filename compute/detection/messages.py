"""Belief propagation for a degree-corrected block model, with p_ij = θ_i θ_j c_ab/n.

The message from i to j is ψ_a ∝ prior_a exp(-θ_i h_a) Π_k Σ_b c_ab ψ_b, over i's other neighbours
k. The field h_a = Σ_b c_ab Σ_k θ_k ψ_b/n stands for the edges that are absent. A weight counts as
that many edges.

    Decelle, Krzakala, Moore and Zdeborová, Phys. Rev. E 84, 066106 (2011).
    Yan and others, J. Stat. Mech. P05007 (2014), for the degrees.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from compute.detection.blocks import Blocks
from ingest.graph import Array
from ingest.jit import jit

LEAST = 1e-12  # that one edge can multiply a belief by, so that FACTORS of them cannot underflow
FACTORS = 16


class Sweep(NamedTuple):
    change: float  # of a node's belief, on average
    ends: Array  # the expected edge ends between groups; if c is planted, only within each
    evidence: float  # Bethe's log-likelihood of the graph, less terms that no model changes


class Messages:
    """`beliefs` has a row for each node, and at first stands for its messages too.

    With `side`, the graph is two-mode, and only nodes on opposite sides could be joined.
    """

    def __init__(
        self, matrix: csr_array, theta: Array, beliefs: Array, side: Array | None = None
    ) -> None:
        a = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        self.theta, self.beliefs = theta, beliefs.astype(np.float32, copy=False)
        self._starts, self._reverse = a.indptr, _reverse_places(a.indptr, a.indices)
        self._weights = a.data if (a.data != 1).any() else None
        self._incoming, self._edges = self.beliefs[a.indices], a.data.sum() / 2
        self._side = np.zeros(len(theta), np.int8) if side is None else side
        on_sides = [theta] if side is None else [theta * (side == 0), theta * (side == 1)]
        # Σθ of each side and group.
        self.mass = np.array([np.einsum("i,ia->a", each, self.beliefs) for each in on_sides])

    def sweep(self, model: Blocks, tally: bool = False) -> Sweep:
        """Update each node in turn. Only with `tally` is more than the change found."""
        (n, q), c = self.beliefs.shape, model.affinity
        unit = c.max()
        ends = np.zeros((q, q) if model.matrix is not None else (1, q))
        change, logs = _sweep(
            self._starts,
            self._reverse,
            self._weights,
            self.theta,
            self._side,
            self._incoming,
            self.beliefs,
            self.mass,
            np.log(model.prior),
            model.inside / unit,
            model.outside / unit,
            None if model.matrix is None else model.matrix / unit,
            unit / n,
            ends,
            tally,
            (0, 0) if q == 2 else None,
            np.empty((5, q)),
        )
        ends = ends[0] * c.diagonal() if model.matrix is None else ends * c
        return Sweep(change / n, ends / unit, logs + self._edges * math.log(unit))


@jit()
def _reverse_places(indptr: Array, indices: Array) -> Array:
    """Where each arc's opposite stands. With sorted rows, those come up in order."""
    cursor, reverse = indptr[:-1].copy(), np.empty(len(indices), np.int32)
    for at, j in enumerate(indices):
        reverse[at] = cursor[j]
        cursor[j] += 1
    return reverse


@jit(forceinline=True)
def _mix(psi: Array, q: int, inside: Array, outside: float, c: Array | None, out: Array) -> None:
    """c ψ, where `outside` already has the sum of ψ in it."""
    if c is None:
        for a in range(q):
            out[a] = outside + inside[a] * psi[a]
    else:
        for a in range(q):
            total = 0.0
            for b in range(q):
                total += c[a, b] * psi[b]
            out[a] = total


@jit(fastmath=True, _nrt=False)
def _sweep(
    starts: Array,
    reverse: Array,
    weights: Array | None,
    theta: Array,
    side: Array,
    incoming: Array,
    beliefs: Array,
    mass: Array,
    log_prior: Array,
    inside: Array,
    outside: float,
    c: Array | None,
    field: float,
    ends: Array,
    tally: bool,
    two: tuple[int, int] | None,
    work: Array,
) -> tuple[float, float]:
    q = beliefs.shape[1] if two is None else len(two)  # a known length unrolls the loops
    logs, belief, factor, cavity, h = work[0], work[1], work[2], work[3], work[4]
    change, evidence, sides = 0.0, 0.0, len(mass)
    for i in range(len(beliefs)):
        first, last = np.uint64(starts[i]), np.uint64(starts[i + 1])
        own, facing = mass[side[i]], mass[sides - 1 - side[i]]
        itself, total = theta[i] * (2 - sides), 0.0  # its part of the mass that it faces
        for a in range(q):
            cavity[a] = facing[a] - itself * beliefs[i, a]
            total += cavity[a]
        _mix(cavity, q, inside, outside * total, c, h)
        for a in range(q):
            h[a] *= field * theta[i]
            loop = field * theta[i] * itself * (outside + inside[a]) / 2  # which it also lacks
            logs[a], belief[a] = log_prior[a] - h[a] - loop, 1.0
        for at in range(first, last):
            _mix(incoming[at], q, inside, outside, c, factor)
            if weights is None:
                for a in range(q):
                    belief[a] *= max(factor[a], LEAST)
                if (at - first) % FACTORS == FACTORS - 1:
                    for a in range(q):
                        logs[a], belief[a] = logs[a] + math.log(belief[a]), 1.0
            else:
                for a in range(q):
                    logs[a] += weights[at] * math.log(max(factor[a], LEAST))
        top, total = logs[0], 0.0
        for a in range(q):
            top = max(top, logs[a])
        for a in range(q):
            belief[a] *= math.exp(max(logs[a] - top, -200.0))
            total += belief[a]
        for a in range(q):
            belief[a] = max(belief[a] / total, 1e-30)
            step = np.float32(belief[a]) - np.float64(beliefs[i, a])
            beliefs[i, a], own[a] = belief[a], own[a] + theta[i] * step
            change += abs(step) / 2
        if tally:
            evidence += top + math.log(total)
            for a in range(q):  # each absent edge is met from both ends
                evidence += belief[a] * h[a] / 2

        for at in range(first, last):
            psi, weight, total = incoming[at], 1.0, 0.0
            _mix(psi, q, inside, outside, c, factor)
            for a in range(q):
                cavity[a] = belief[a] / max(factor[a], LEAST)
            if weights is not None:
                weight = weights[at]
            if tally:
                for a in range(q if c is None else 0):
                    ends[0, a] += weight * cavity[a] * psi[a]
                for a in range(0 if c is None else q):
                    for b in range(q):
                        ends[a, b] += weight * cavity[a] * psi[b]
            if weight != 1:
                for a in range(q):
                    cavity[a] = belief[a] * math.exp(
                        min(-weight * math.log(max(factor[a], LEAST)), 300.0)
                    )
            for a in range(q):
                total += cavity[a]
            out, inverse = incoming[np.uint32(reverse[at])], 1 / total
            for a in range(q):
                out[a] = max(cavity[a] * inverse, 1e-30)
            if tally:  # each edge's own normaliser is 1/total, and is met from both ends
                evidence += math.log(total) / 2
    return change, evidence
