"""Choose among the ways to divide a network, by their odds against one group.

The search weighs one labelling of the nodes. Belief propagation weighs all of them together, and so
sees groups that are real though no node's place is sure.
"""

from typing import NamedTuple

import numpy as np

from compute.detection.belief_propagation import FULL_MATRIX, Form, refined
from compute.groups.evidence import Candidate, evidence_of, fitted, inside_shares
from compute.groups.margins import margins
from compute.groups.partition import LEAST_EVIDENCE, Partition
from compute.groups.prepared import Prepared
from compute.groups.search import sampled, search, with_count
from compute.groups.spectrum import Spectrum, beyond_hubs
from ingest.graph import Array

FEW = 16  # groups, beyond which sampling gives the chances sooner than belief propagation
MANY = 50  # groups from the search, beyond which the spectrum is not asked for more
MOST_MESSAGES = 2 * 10**8  # entries
POLISH = 8  # sweeps
HELD = 0.7  # of the confidence that a group's nodes could have
FORMS: tuple[Form, ...] = "shared", "full"


class Division(NamedTuple):
    """`inside` is the expected share of each group's edge ends within it, or NaN."""

    group: Array
    confidence: Array
    inside: Array
    evidence: float  # the log of the odds against one group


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
        candidates.append(fitted(network, found.group, found.q, "shared"))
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
    return _by_beliefs(network, max(passed, key=evidence_of))


def choose_with_count(network: Prepared, q: int, rng: np.random.Generator) -> Division:
    """Every one of the q groups has a node."""
    found = with_count(network, search(network, rng), q, rng)
    if q <= min(MANY, _most_groups(network)):
        spectrum = Spectrum.of(network, rng, q - 1, q - 1)
        form: Form = "shared" if spectrum.values.min() > -1 else "full"
        guess = spectrum.partition(np.arange(q - 1), rng)
        candidates = (
            fitted(network, found.group, q, "shared", False),
            fitted(network, guess, q, form, False),
        )
        for each in sorted(candidates, key=evidence_of, reverse=True):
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
    best = max((fitted(network, group, q, form, False) for form in FORMS), key=evidence_of)
    chance, inside = best.fit.beliefs[nodes, group], inside_shares(network, best.fit)
    # Where the beliefs have left the partition or one of its groups, they do not speak for it.
    held = np.bincount(group, chance) / np.bincount(group, best.fit.beliefs.max(axis=1)) > HELD
    evidence = best.evidence if held.all() else partition.score
    return Division(group, chance, np.where(held, inside, np.nan), evidence)


def _most_groups(network: Prepared) -> int:
    return max(MOST_MESSAGES // network.graph.adjacency.nnz, 2)


def _fewest(
    network: Prepared, spectrum: Spectrum, chosen: Array, form: Form, rng: np.random.Generator
) -> Candidate:
    """The weakest eigenvalues may have passed by chance, so they are dropped while that gains."""
    tried: list[Candidate] = []
    for count in range(len(chosen), 0, -1)[:3]:
        tried.append(fitted(network, spectrum.partition(chosen[:count], rng), count + 1, form))
        best = max(tried, key=evidence_of)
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
            candidate = fitted(network, guess, count + 1, "full")
            if is_distinct(
                candidate.fit.beliefs.argmax(axis=1), inside_shares(network, candidate.fit)
            ):
                return [candidate]
    return []


def _by_beliefs(network: Prepared, best: Candidate) -> Division:
    """Once the groups are settled, each may have its own density, which sharpens the chances."""
    fit = best.fit
    if best.form == "shared":
        fit = refined(network.graph, fit, "planted", network.side, POLISH)
    group = fit.beliefs.argmax(axis=1).astype(np.int32)
    return Division(group, fit.beliefs.max(axis=1), inside_shares(network, fit), best.evidence)


def _by_sampling(partition: Partition, rng: np.random.Generator) -> Division:
    if partition.q == 1:
        return whole(partition.network)
    group, confidence, inside = sampled(partition, rng)
    # A group can melt until one node alone favours it. That node goes to a neighbour's.
    a, lone = partition.network.graph.adjacency, np.bincount(group)[group] == 1
    group[lone] = group[a.indices[a.indptr[:-1][lone]]]
    confidence[lone] = np.minimum(confidence[lone], 1 - confidence[lone])
    return Division(group, confidence, inside, partition.score)
