"""The odds of a block model against one group, summed over all labellings by belief propagation."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from compute.detection.belief_propagation import FULL_MATRIX, Fit, Form, learn
from compute.groups.partition import Partition, cost_of_labels
from compute.groups.prepared import Prepared
from ingest.graph import Array

SWEEPS = 40
RESTLESS = 0.1  # beliefs that change this much are swinging, as they can in a dense random graph


class Candidate(NamedTuple):
    fit: Fit
    form: Form
    evidence: float


def evidence_of(candidate: Candidate) -> float:
    return candidate.evidence


def fitted(
    network: Prepared, guess: Array, q: int, form: Form, may_shrink: bool = True
) -> Candidate:
    """Each parameter that was fitted is paid for, by Laplace's approximation."""
    form = "planted" if form == "full" and q > FULL_MATRIX else form
    graph, n, edges = network.graph, network.graph.n, network.total / 2
    fit = learn(graph, guess, q, form, network.side, SWEEPS)
    used, group = np.unique(fit.beliefs.argmax(axis=1), return_inverse=True)
    if may_shrink and 1 < len(used) < q:
        return fitted(network, group, len(used), form)
    if fit.change > RESTLESS:  # Bethe's estimate holds only at a fixed point
        return Candidate(fit, form, Partition(network, group).fitted().score)
    pairs = n if network.side is None else n / 2  # Σθ_iθ_j/n, over those that could be joined
    one_group = edges * (math.log(network.total / pairs) - 1)
    sizes = n * fit.model.prior
    labels = cost_of_labels(sizes, edges) + xlogy(sizes, fit.model.prior).sum()
    more = {"shared": 0, "planted": q - 1, "full": q * (q - 1) // 2 - 1}[form]
    return Candidate(fit, form, fit.evidence - one_group - labels - more * math.log(edges + 1) / 2)


def inside_shares(network: Prepared, fit: Fit) -> Array:
    """The share of each group's edge ends that is expected to lie within it."""
    return fit.inside / np.maximum(network.graph.strengths @ fit.beliefs, 1e-9)
