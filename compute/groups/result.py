"""A network's groups, with all that is said of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import polars

from compute.detection.scoring import Labelled
from compute.groups.choice import Division
from compute.groups.margins import least_share, margins
from compute.groups.prepared import Prepared
from ingest.components import components
from ingest.graph import Array
from ingest.network import Network
lazy import queries

SURE = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """`labels` numbers the groups from 0, the largest first. A node with no edge has -1, and a
    `confidence` of NaN. `facts` has the columns that the view `networks` has of them.
    """

    labels: Array
    confidence: Array
    facts: dict[str, Any]
    columns: dict[str, list[Any]]  # with an entry for each group
    network: Network

    @property
    def groups(self) -> int:
        return int(self.facts["groups_found"])

    @property
    def table(self) -> Any:
        """A polars frame with a row for each group, as in the view `groups`."""
        return polars.DataFrame({"found": range(self.groups), **self.columns})

    @property
    def reading(self) -> Any:
        rows = zip(range(self.groups), *self.columns.values(), strict=True)
        groups = [dict(zip(("found", *self.columns), row, strict=True)) for row in rows]
        return queries.reading(self.facts, groups)

    def __repr__(self) -> str:
        return str(self.reading.text())

    def _repr_html_(self) -> str:
        return str(self.reading.html())


def described(
    network: Network, prepared: Prepared, division: Division, asked: dict[str, Any]
) -> Groups:
    used, group, sizes = np.unique(division.group, return_inverse=True, return_counts=True)
    firsts = np.full(len(used), network.n)
    np.minimum.at(firsts, group, prepared.nodes)
    order = np.lexsort((firsts, -sizes))
    group, sizes, q = np.argsort(order)[group], sizes[order], len(used)
    labels, confidence = np.full(network.n, -1), np.full(network.n, np.nan)
    labels[prepared.nodes], confidence[prepared.nodes] = group, np.clip(division.confidence, 0, 1)

    pairs, weights = network.edge_list
    ends, total = labels[pairs], weights.sum()
    within = ends[:, 0] == ends[:, 1]
    columns: dict[str, Any] = {
        "size": sizes,
        "inside_edges": np.bincount(ends[within, 0], minlength=q),
        "outside_edges": np.bincount(ends[~within].ravel(), minlength=q),
        "confidence": np.bincount(group, confidence[prepared.nodes]) / sizes,
    }
    safety = dict.fromkeys(("nearest", "margin", "spare_share"), np.full(q, None))
    # A division that the edges do not support was fitted to noise, and has no margin to speak of.
    if is_real := q > 1 and division.evidence > 0:
        nearest, margin, spare, _ = margins(prepared, group, division.inside[used[order]])
        safety = {"nearest": nearest, "margin": margin, "spare_share": spare}
    kept = np.bincount(ends[within, 0], weights[within], q) / total
    shares = np.bincount(ends.ravel(), np.repeat(weights, 2)) / (2 * total)
    linked = np.bincount(components(network)[prepared.nodes])
    facts = asked | {
        **{"network": network.name, "nodes": network.n, "edges": len(pairs)},
        "weighted": network.weighted,
        "groups_found": q,
        "kind": _kind(sizes, kept < shares**2) if is_real else None,
        "log_odds": float(division.evidence),
        "modularity": float(weights[within].sum() / total - shares @ shares),
        "sure_nodes": int(np.sum(division.confidence >= SURE)),
        "least_share": least_share(prepared),
        "two_mode": prepared.side is not None,
        "components": int(np.count_nonzero(linked)),
        "isolated": network.n - len(prepared.nodes),
    }
    facts |= _against_labels(network, prepared, labels)
    listed = {name: each.tolist() for name, each in (columns | safety).items()}
    return Groups(labels, confidence, facts, listed, network)


def _kind(sizes: Array, shunning: Array) -> str:
    """By the share of nodes whose groups keep fewer edges inside than chance would."""
    apart = sizes[shunning].sum() / sizes.sum()
    return "assortative" if apart < 0.1 else "disassortative" if apart > 0.9 else "mixed"


def _against_labels(network: Network, prepared: Prepared, found: Array) -> dict[str, Any]:
    used, group = np.unique(network.membership[prepared.nodes], return_inverse=True)
    if len(used) < 2:
        return dict.fromkeys(("ami", "label_margins"))
    return {
        "ami": Labelled.of(network).adjusted_mutual_information(found),
        "label_margins": margins(prepared, group).margin.tolist(),
    }
