"""Score a partition against the true groups. Isolated nodes are left out."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
lazy from scipy.sparse.csgraph import min_weight_full_bipartite_matching as matching

from ingest.graph import Array, Graph
from ingest.jit import jit


@dataclass(frozen=True)
class Labelled:
    """The true group of each node that is `linked`."""

    groups: int
    true: Array
    linked: Array

    @classmethod
    def of(cls, graph: Graph, order: Array | slice = slice(None)) -> Self:
        linked = (np.diff(graph.adjacency.indptr) > 0)[order]
        return cls(int(graph.membership.max()) + 1, graph.membership[order][linked], linked)

    def overlap(self, found: Array) -> float:
        """1 if the groups are found, and 0 for guessing, whatever their sizes.

        It is the share of a group's nodes that are placed rightly, averaged over the groups under
        the best pairing of true and found ones, and scaled from 1/q…1 to 0…1. A found group with
        no partner is wholly wrong.
        """
        q, sizes = self.groups, np.maximum(np.bincount(self.true, minlength=self.groups), 1)
        if q == 2 and found.max() < 2:
            cells = np.bincount(2 * self.true + found[self.linked], minlength=4)
            shares = cells.reshape(2, 2) / sizes[:, None]
            best = max(shares.trace(), shares[::-1].trace())
        else:
            table = self._table(found)
            # Each true group may go without a partner, and so each pairing gains 1.
            table.data = 1 + table.data / np.repeat(sizes, np.diff(table.indptr))
            gains = hstack([table, eye_array(q)], format="csr")
            best = round(gains[matching(gains, maximize=True)].sum() - q, 10)
        return float(max(best - 1, 0) / (q - 1))

    def adjusted_mutual_information(self, found: Array) -> float:
        """1 if the groups are found, and on average 0 for any partition that ignores them.

        The mutual information less its mean over shuffles, against the mean of the two entropies
        (Vinh, Epps and Bailey, 2010).
        """
        if not (n := len(self.true)):
            return 0.0
        table = self._table(found)
        rows, columns = (table.sum(axis).astype(np.int64) for axis in (1, 0))
        entropies = _entropy(rows) + _entropy(columns)
        sizes = (np.unique(each[each > 0], return_counts=True) for each in (rows, columns))
        expected = _expected_information(n, *next(sizes), *next(sizes))
        mutual, room = entropies - _entropy(table.data), entropies / 2 - expected
        return round((mutual - expected) / room, 10) + 0.0 if room > 1e-12 else 0.0

    def _table(self, found: Array) -> csr_array:
        cells = self.true, found[self.linked]
        return csr_array((np.ones(len(self.true)), cells), (self.groups, max(found.max(), 0) + 1))


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


@jit()
def _expected_information(
    n: int, rows: Array, of_rows: Array, cols: Array, of_cols: Array
) -> float:
    """Two groups share a hypergeometric number of nodes. Each size comes once, with its count."""

    def log_choose(total: int, some: int) -> float:
        return math.lgamma(total + 1) - math.lgamma(some + 1) - math.lgamma(total - some + 1)

    expected = 0.0
    for i, a in enumerate(rows):
        for j, b in enumerate(cols):
            mean = a * b / n
            reach = 12 + 8 * math.sqrt(mean)
            for both in range(
                max(1, a + b - n, int(mean - reach)), min(a, b, int(mean + reach)) + 1
            ):
                chance = log_choose(a, both) + log_choose(n - a, b - both) - log_choose(n, b)
                term = math.exp(chance) * both / n * math.log(both / mean)
                expected += of_rows[i] * of_cols[j] * term
    return expected
