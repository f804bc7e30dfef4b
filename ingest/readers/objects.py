"""A network from whatever a user has at hand: a file, a matrix, or any library's graph."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ingest.arcs import Arcs
from ingest.convert import as_graph, library_arcs, with_attributes
from ingest.network import Network
from ingest.readers.convention import network_of
from ingest.readers.options import Options
from ingest.readers.reading import read_network
from store.errors import InputError


def as_network(
    given: Any,
    labels: Any = None,
    weighted: bool = False,
    weight: str | None = None,
    largest_component: bool = False,
    **reading: Any,
) -> Network:
    """Every option takes effect or is refused. `labels` may also list each node's group."""
    if isinstance(given, str | os.PathLike):
        return read_network(given, labels, weighted, largest_component, weight=weight, **reading)
    for option, value in reading.items():
        if value is not None and (option, value) != ("two_mode", False):
            raise InputError(f"{option} is for a file. Leave it out.")
    is_library = hasattr(given, "get_edgelist") or hasattr(given, "number_of_nodes")
    if arcs := library_arcs(given, weight or ("weight" if weighted and is_library else None)):
        arcs, weighted = with_attributes(arcs, given), arcs.weights is not None
    else:
        if isinstance(given, Network):
            if weighted and not given.weighted:
                raise InputError(
                    "This network was read without weights. Read it with weighted=True."
                )
            if labels is None and not largest_component:
                return given
            weighted = given.weighted
        graph = as_graph(given)
        entries, names = graph.adjacency.tocoo(), graph.names
        once = entries.row >= entries.col
        arcs = Arcs(
            [*map(str, range(graph.n) if names is None else names)],
            entries.row[once],
            entries.col[once],
            entries.data[once],
            attributes=getattr(given, "attributes", {}),
        )
        labels = graph.labels if labels is None else labels

    if isinstance(labels, list | tuple | np.ndarray):
        if len(labels) != (n := len(arcs.names)):
            raise InputError(f"There are {len(labels)} labels for {n} nodes. Give each node one.")
        labels = dict(zip(arcs.names, labels, strict=True))
    name = given.name if isinstance(getattr(given, "name", 0), str) and given.name else "network"
    network = network_of(
        arcs, Path("the graph"), name, labels, Options(weighted), largest_component
    )
    return replace(network, notes=(*getattr(given, "notes", ()), *network.notes))
