"""Choose among the ways to divide a network, by their odds against one group.

The search weighs one labelling of the nodes. Belief propagation weighs all of them together, and so
sees groups that are real though no node's place is sure.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from compute.detection.belief_propagation import FULL_MATRIX, Fit, Form, learn, refined
from compute.groups.margins import margins
from compute.groups.partition import LEAST_EVIDENCE, Partition, cost_of_labels
from compute.groups.prepared import Prepared
from compute.groups.search import sampled, search, with_count
from compute.groups.spectrum import Spectrum, beyond_hubs
from compute.solvers.kernels.band import Array

FEW = 16  # groups, beyond which sampling gives the chances sooner than belief propagation
MANY = 50  # groups from the search, beyond which the spectrum is not asked for more
MOST_MESSAGES = 2 * 10**8  # entries
SWEEPS, POLISH = 40, 8
HELD = 0.7  # of the confidence that a group's nodes could have
RESTLESS = 0.1  # beliefs that change this much are swinging, as they can in a dense random graph
FORMS: tuple[Form, ...] = "shared", "full"


class Division(NamedTuple):
    """`inside` is the expected share of each group's edge ends within it, or NaN."""

    group: Array
    confidence: Array
    inside: Array
    evidence: float  # the log of the odds against one group


class Candidate(NamedTuple):
    fit: Fit
    form: Form
    evidence: float


def whole(network: Prepared) -> Division:
    n = network.graph.n
    return Division(np.zeros(n, np.int32), np.ones(n), np.ones(1), 0.0)


def choose(network: Prepared, rng: np.random.Generator) -> Division:
    found = search(network, rng)
    if found.q > min(MANY, _most_groups(network)) or network.branching <= 1:
        return _by_sampling(found, rng)
    spectrum = Spectrum.of(network, rng, _most_groups(network) - 1)
    signs, assortative = np.sign(spectrum.values), np.flatnonzero(spectrum.values > 0)
    candidates = []
    if 1 < found.q <= max(FEW, len(assortative)):
        candidates.append(_fitted(network, found.group, found.q, "shared"))
    if found.q <= len(assortative):
        candidates.append(_fewest(network, spectrum, assortative, "shared", rng))

    # Disassortative groups, and groups within groups, need every c_ab. Nearly any real network fits
    # such a model better. So unless it is the plainest structure, all its groups must be distinct.
    others = np.flatnonzero(signs < 0)[: beyond_hubs(network, int(np.sum(signs < 0)), rng)]
    chosen = np.union1d(assortative, others)
    if len(others) and others[0] == 0:
        candidates.append(_fewest(network, spectrum, chosen, "full", rng))
    elif max(found.q, 2) <= len(chosen) < FULL_MATRIX:
        candidates += _distinct(network, spectrum, chosen, rng)
    # A sum over labellings cannot be less than one of its terms, unless the beliefs went astray.
    least = max(LEAST_EVIDENCE, 0.98 * found.score - 2)
    passed = [each for each in candidates if each.evidence > least]
    if not passed:
        return _by_sampling(found, rng)
    return _by_beliefs(network, max(passed, key=_evidence))


def choose_with_count(network: Prepared, q: int, rng: np.random.Generator) -> Division:
    """Every one of the q groups has a node."""
    found = with_count(network, search(network, rng), q, rng)
    if q <= min(MANY, _most_groups(network)):
        spectrum = Spectrum.of(network, rng, q - 1, q - 1)
        form: Form = "shared" if spectrum.values.min() > -1 else "full"
        guess = spectrum.partition(np.arange(q - 1), rng)
        candidates = (
            _fitted(network, found.group, q, "shared", False),
            _fitted(network, guess, q, form, False),
        )
        for each in sorted(candidates, key=_evidence, reverse=True):
            if len(np.unique((division := _by_beliefs(network, each)).group)) == q:
                return division
    return judged(network, found.group, rng)


def judged(network: Prepared, group: Array, rng: np.random.Generator) -> Division:
    """A partition from elsewhere, with each node's chance of being where it was put."""
    partition = Partition(network, group).fitted()
    group, q, nodes = partition.group, partition.q, np.arange(len(group))
    if q == 1:
        return whole(network)
    if q > min(FEW, _most_groups(network)):
        likeliest, chance, inside = sampled(partition, rng)
        # The other groups share what the likeliest leaves, so this is a bound.
        chance = np.where(likeliest == group, chance, np.minimum(chance, 1 - chance))
        return Division(group, chance, inside, partition.score)
    best = max((_fitted(network, group, q, form, False) for form in FORMS), key=_evidence)
    chance, inside = best.fit.beliefs[nodes, group], _inside(network, best.fit)
    # Where the beliefs have left the partition or one of its groups, they do not speak for it.
    held = np.bincount(group, chance) / np.bincount(group, best.fit.beliefs.max(axis=1)) > HELD
    evidence = best.evidence if held.all() else partition.score
    return Division(group, chance, np.where(held, inside, np.nan), evidence)


def _most_groups(network: Prepared) -> int:
    return max(MOST_MESSAGES // network.graph.adjacency.nnz, 2)


def _evidence(candidate: Candidate) -> float:
    return candidate.evidence


def _fewest(
    network: Prepared, spectrum: Spectrum, chosen: Array, form: Form, rng: np.random.Generator
) -> Candidate:
    """The weakest eigenvalues may have passed by chance, so they are dropped while that gains."""
    tried: list[Candidate] = []
    for count in range(len(chosen), 0, -1)[:3]:
        tried.append(_fitted(network, spectrum.partition(chosen[:count], rng), count + 1, form))
        best = max(tried, key=_evidence)
        if len(tried[-1].fit.inside) <= count or (best is not tried[-1] and best.evidence > 0):
            break
    return best


def _distinct(
    network: Prepared, spectrum: Spectrum, chosen: Array, rng: np.random.Generator
) -> list[Candidate]:
    """The model of the chosen divisions, or of all but the last, if it tells each group apart."""

    def is_distinct(group: Array, inside: Array | None = None) -> bool:
        used, group = np.unique(group, return_inverse=True)
        shares = None if inside is None else inside[used]
        return len(used) > 1 and margins(network, group, shares).all_stand_out

    for count in range(len(chosen), 1, -1)[:2]:
        if is_distinct(guess := spectrum.partition(chosen[:count], rng)):
            candidate = _fitted(network, guess, count + 1, "full")
            if is_distinct(candidate.fit.beliefs.argmax(axis=1), _inside(network, candidate.fit)):
                return [candidate]
    return []


def _fitted(
    network: Prepared, guess: Array, q: int, form: Form, may_shrink: bool = True
) -> Candidate:
    """Each parameter that was fitted is paid for, by Laplace's approximation."""
    form = "planted" if form == "full" and q > FULL_MATRIX else form
    graph, n, edges = network.graph, network.graph.n, network.total / 2
    fit = learn(graph, guess, q, form, network.side, SWEEPS)
    used, group = np.unique(fit.beliefs.argmax(axis=1), return_inverse=True)
    if may_shrink and 1 < len(used) < q:
        return _fitted(network, group, len(used), form)
    if fit.change > RESTLESS:  # Bethe's estimate holds only at a fixed point
        return Candidate(fit, form, Partition(network, group).fitted().score)
    pairs = n if network.side is None else n / 2  # Σθ_iθ_j/n, over those that could be joined
    one_group = edges * (math.log(network.total / pairs) - 1)
    sizes = n * fit.model.prior
    labels = cost_of_labels(sizes, edges) + xlogy(sizes, fit.model.prior).sum()
    more = {"shared": 0, "planted": q - 1, "full": q * (q - 1) // 2 - 1}[form]
    return Candidate(fit, form, fit.evidence - one_group - labels - more * math.log(edges + 1) / 2)


def _by_beliefs(network: Prepared, best: Candidate) -> Division:
    """Once the groups are settled, each may have its own density, which sharpens the chances."""
    fit = best.fit
    if best.form == "shared":
        fit = refined(network.graph, fit, "planted", network.side, POLISH)
    group = fit.beliefs.argmax(axis=1).astype(np.int32)
    return Division(group, fit.beliefs.max(axis=1), _inside(network, fit), best.evidence)


def _inside(network: Prepared, fit: Fit) -> Array:
    return fit.inside / np.maximum(network.graph.strengths @ fit.beliefs, 1e-9)


def _by_sampling(partition: Partition, rng: np.random.Generator) -> Division:
    if partition.q == 1:
        return whole(partition.network)
    group, confidence, inside = sampled(partition, rng)
    # A group can melt until one node alone favours it. That node goes to a neighbour's.
    a, lone = partition.network.graph.adjacency, np.bincount(group)[group] == 1
    group[lone] = group[a.indices[a.indptr[:-1][lone]]]
    confidence[lone] = np.minimum(confidence[lone], 1 - confidence[lone])
    return Division(group, confidence, inside, partition.score)
