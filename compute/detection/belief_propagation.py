"""Belief propagation (Decelle and others, 2011), believed the best of all fast methods.

It is given a block model's true parameters, or learns them by expectation maximisation.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
lazy from scipy.optimize import linear_sum_assignment

from compute.detection import adjacency, bethe_hessian
from compute.detection.blocks import Blocks
from compute.detection.messages import Messages
from compute.detection.spectral import as_counts
from ingest.graph import Array, Graph

MOST_SWEEPS = 200
SETTLED = 2e-3  # the change in a sweep, against how far the beliefs are from the prior
UNIFORM = 1e-3  # beliefs this near the prior have found nothing
FULL_MATRIX = 12  # groups, up to which every c_ab is learnt
GUESS = 0.7  # the belief that a node's first group starts with, over its share of the rest

# What is learnt of c: every entry, each group's own inside rate, or one share kept inside by all.
Form = Literal["full", "planted", "shared"]


class Truth(NamedTuple):
    model: Blocks
    theta: Array


class Fit(NamedTuple):
    model: Blocks
    beliefs: Array
    inside: Array  # the edge ends expected within each group
    evidence: float
    change: float  # of a belief in the last sweep

    @property
    def groups(self) -> Array:
        """The overlap weighs the groups equally, so the prior is divided out."""
        prior = np.maximum(self.model.prior, 1 / len(self.beliefs)).astype(np.float32)
        return (self.beliefs / prior).argmax(axis=1).astype(np.int32)


def find(graph: Graph, q: int, rng: np.random.Generator, truth: Truth | None = None) -> Array:
    graph = as_counts(graph)
    if truth is None:
        form: Form = "full" if 2 < q <= FULL_MATRIX else "planted"
        return learn(graph, _guess(graph, q, rng), q, form).groups
    model, theta = truth
    # From noise it can settle with two groups as one, and it takes twice the sweeps.
    beliefs = _beliefs(_renamed(graph, _guess(graph, q, rng), truth), q, theta)
    return _settle(graph, Messages(graph.adjacency, theta, beliefs), model, None).groups


def learn(
    graph: Graph,
    guess: Array,
    q: int,
    form: Form,
    side: Array | None = None,
    sweeps: int = MOST_SWEEPS,
) -> Fit:
    """From a partition. Each θ is the node's degree, as is likeliest (Karrer and Newman, 2011)."""
    theta = graph.strengths / graph.strengths.mean()
    messages = Messages(graph.adjacency, theta, _beliefs(guess, q, theta), side)
    sides, ends = np.zeros(graph.n, int) if side is None else side, ends_between(graph, guess, q)
    mass = np.bincount(sides * np.int64(q) + guess, theta, messages.mass.size).reshape(-1, q)
    counts = ends.toarray() + 0.5 if form == "full" else ends.diagonal()
    total = graph.strengths.sum() + 1  # so that no edge starts as impossible
    model = Blocks.fitted(np.bincount(guess, minlength=q), mass, counts, total, form == "shared")
    return _settle(graph, messages, model, form, sweeps)


def refined(graph: Graph, fit: Fit, form: Form, side: Array | None, sweeps: int) -> Fit:
    """The same groups, with more of the parameters set free."""
    theta = graph.strengths / graph.strengths.mean()
    messages = Messages(graph.adjacency, theta, fit.beliefs.copy(), side)
    for _ in range(2):  # a belief is surer than a message, and would flatter the groups
        messages.sweep(fit.model)
    return _settle(graph, messages, fit.model, form, sweeps)


def ends_between(graph: Graph, group: Array, q: int) -> csr_array:
    members = csr_array((np.ones(graph.n), group, np.arange(graph.n + 1)), (graph.n, q))
    return csr_array(members.T @ (graph.adjacency @ members))


def _guess(graph: Graph, q: int, rng: np.random.Generator) -> Array:
    found = bethe_hessian.find(graph, q, rng)
    return adjacency.find(graph, q, rng) if found is None else found


def _beliefs(guess: Array, q: int, theta: Array) -> Array:
    """Each group keeps its mass. With more, a small group's field would drive out its own nodes."""
    shares = np.bincount(guess, theta, q) / theta.sum()
    beliefs = np.tile(((1 - GUESS) * shares).astype(np.float32), (len(guess), 1))
    beliefs[np.arange(len(guess)), guess] += GUESS
    return beliefs


def _renamed(graph: Graph, guess: Array, truth: Truth) -> Array:
    """Each guessed group takes the name of the true one whose size and edges are most like its."""
    (model, theta), q = truth, len(truth.model.prior)
    if model.matrix is None and not np.ptp(model.inside) and np.ptp(model.prior) * graph.n < 1.5:
        return guess  # the groups are all alike

    sizes, mass = np.bincount(guess, minlength=q), np.bincount(guess, theta, q)
    ends, c = ends_between(graph, guess, q).toarray(), model.affinity
    # Poisson log-likelihoods, of a group's inside ends and of its other ends.
    inside = np.outer(mass**2, c.diagonal()) / graph.n + 1e-9
    outside = np.outer(mass, c @ model.prior - c.diagonal() * model.prior) + 1e-9
    own = ends.diagonal()[:, None]
    gains = (own * np.log(inside) - inside) / 2 + np.outer(sizes, np.log(model.prior))
    gains += (ends.sum(axis=1, keepdims=True) - own) * np.log(outside) - outside
    return linear_sum_assignment(gains, maximize=True)[1][guess]


def _settle(
    graph: Graph, messages: Messages, model: Blocks, form: Form | None, sweeps: int = MOST_SWEEPS
) -> Fit:
    """With a `form`, the parameters are fitted again after each sweep."""
    beliefs, total = messages.beliefs, graph.strengths.sum()
    some = beliefs[:: 1 + graph.n // 2000]
    for _ in range(sweeps):
        sweep = messages.sweep(model, tally=form is not None)
        spread = float(abs(some - model.prior).sum(axis=1).mean() / 2)
        if sweep.change < SETTLED * spread or spread < UNIFORM:
            break
        if form is not None:
            sizes = np.einsum("ia->a", beliefs, dtype=float)
            model = Blocks.fitted(sizes, messages.mass, sweep.ends, total, form == "shared")
    inside = sweep.ends if sweep.ends.ndim == 1 else sweep.ends.diagonal()
    return Fit(model, beliefs, inside, sweep.evidence, sweep.change)
