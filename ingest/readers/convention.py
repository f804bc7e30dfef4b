"""Make a network of some arcs, under one convention: simple, undirected and unweighted."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ingest.arcs import Arcs
from ingest.network import Network
from ingest.readers.labels import checked, label_nodes
from ingest.readers.names import remarks
from ingest.readers.options import Options
from store.errors import InputError
from store.words import counted


def network_of(
    arcs: Arcs, origin: Path, name: str, labels: Any, options: Options, largest_component: bool
) -> Network:
    notes, weighted = arcs.notes, options.weighted
    if arcs.weights is None and (weighted or options.threshold is not None):
        option = "--weighted" if weighted else "--threshold"
        if listed := ", ".join(arcs.columns[:50]):
            raise InputError(
                f"Nothing in {origin} is named weight. Give --weight one of: {listed}."
            )
        raise InputError(f"{origin} has no weights. Leave out {option}.")
    given, arcs = len(arcs.sources), _ties(arcs, options.threshold)
    found = None if labels is None else label_nodes(arcs, labels)
    adjacency = arcs.weighted(str(origin)) if weighted else arcs.simple()
    if not adjacency.nnz:
        remedy = "Check that it is the right file."
        if len(arcs.sources) < given:
            remedy = "Its weights are 0 or too low. Give --weight none, or a lower --threshold."
        raise InputError(f"{origin} has no edge between two nodes. {remedy}")

    kept = np.arange(len(arcs.names))
    notes += remarks(arcs.names)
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

    names = np.array(arcs.names, object)[kept]
    groups = None if found is None else checked([found[at] for at in kept], names.tolist())
    attributes = {key: [values[at] for at in kept] for key, values in arcs.attributes.items()}
    kind = "weighted" if weighted else "unweighted"
    size = f"{counted(len(kept), 'node')} and {counted(adjacency.nnz // 2, 'edge')}"
    notes.insert(0, f"Read {origin.name} as simple, undirected and {kind}: {size}.")
    return Network(adjacency, groups, names, name, weighted, tuple(notes), attributes)


def _ties(arcs: Arcs, threshold: float | None) -> Arcs:
    """A weight of 0 is no edge, as in a matrix."""
    if (weights := arcs.weights) is None:
        return arcs
    keep = weights != 0
    if threshold is not None:
        keep &= weights > threshold
    elif negative := int(np.sum((weights < 0) & (arcs.sources != arcs.targets))):
        kept = counted(negative, "arc")
        arcs.notes.append(f"Kept {kept} of negative weight, which --threshold 0 would drop.")
    if keep.all():
        return arcs
    which = "0" if threshold is None else f"{threshold:g} or less, or none"
    arcs.notes.append(f"Dropped {counted(int(np.sum(~keep)), 'arc')} of weight {which}.")
    lines = None if arcs.lines is None else arcs.lines[keep]
    ends = {"sources": arcs.sources[keep], "targets": arcs.targets[keep]}
    return replace(arcs, **ends, weights=weights[keep], lines=lines)
