"""Make a network of some arcs, under one convention: simple, undirected and unweighted."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ingest.arcs import Arcs
from ingest.network import Network
from ingest.readers.labels import labels_of
from store.errors import InputError
from store.words import counted


def network_of(
    arcs: Arcs, origin: Path, name: str, labels: Any, weighted: bool, largest_component: bool
) -> Network:
    notes, kept = arcs.notes, np.arange(len(arcs.names))
    if arcs.weights is not None and (weighted or not arcs.guess) and not arcs.weights.all():
        arcs = _without_zeros(arcs)
    if weighted and arcs.guess and arcs.weights is not None:
        notes.append(f"The weights are the column {arcs.guess}.")
    if weighted and arcs.weights is None:
        raise InputError(
            f"{origin} has no weights. Name their column weight, or leave out --weighted."
        )
    adjacency = arcs.weighted(str(origin)) if weighted else arcs.simple()
    if not adjacency.nnz:
        raise InputError(
            f"{origin} has no edge between two nodes. If it was cut short, fetch it again."
        )

    if loops := int(np.sum(arcs.sources == arcs.targets)):
        notes.append(f"Dropped {counted(loops, 'loop')}.")
    if (joining := len(arcs.sources) - loops) > adjacency.nnz // 2:
        notes.append(
            f"Merged {counted(joining, 'arc')} into {counted(adjacency.nnz // 2, 'edge')}."
        )
    if not weighted and arcs.weights is not None and (arcs.weights != 1).any():
        notes.append("There are weights, which are not used. To use them, add --weighted.")
    if largest_component:
        component = connected_components(adjacency, directed=False)[1]
        kept = np.flatnonzero(component == np.bincount(component).argmax())
        notes.append(f"Kept the largest component: {len(kept):,} of {len(component):,} nodes.")
        adjacency = csr_array(adjacency[kept][:, kept])

    groups = None if labels is None else labels_of(arcs, kept, labels, notes)
    names: NDArray[Any] = np.array(arcs.names, object)[kept]
    attributes = {key: [values[at] for at in kept] for key, values in arcs.attributes.items()}
    kind = "weighted" if weighted else "unweighted"
    size = f"{counted(len(kept), 'node')} and {counted(adjacency.nnz // 2, 'edge')}"
    notes.insert(0, f"Read {origin.name} as simple, undirected and {kind}: {size}.")
    return Network(adjacency, groups, names, name, weighted, tuple(notes), attributes)


def _without_zeros(arcs: Arcs) -> Arcs:
    """A weight of 0 is no edge, as in a matrix."""
    assert arcs.weights is not None
    keep = arcs.weights != 0
    arcs.notes.append(f"Dropped {counted(int(np.sum(~keep)), 'arc')} of weight 0.")
    lines = None if arcs.lines is None else arcs.lines[keep]
    ends = arcs.sources[keep], arcs.targets[keep]
    return Arcs(
        arcs.names, *ends, arcs.weights[keep], lines, arcs.attributes, arcs.notes, arcs.guess
    )
