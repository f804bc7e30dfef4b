"""Read a network from any common file, under one convention: simple, undirected and unweighted."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ingest.graph import Graph, distinct_pairs
from ingest.network import Network
from ingest.readers.arcs import Arcs, counted
from ingest.readers.attributed import read_gexf, read_with_igraph
from ingest.readers.edge_list import read_edge_list
from ingest.readers.labels import labels_of
from ingest.readers.matrix import read_matrix_market, read_matrix_table, read_npz
from ingest.tables import read_bytes, read_table
from store.errors import InputError

# Each format's ending, how its files begin, and its reader. Any other file is a table.
FORMATS: list[tuple[str, bytes, Callable[[Path, bytes], Arcs]]] = [
    (".npz", rb"\APK.{0,100}?(indices|row|format)\.npy", read_npz),
    (".mtx", rb"\A\W*MatrixMarket", read_matrix_market),
    (".gexf", rb"<gexf\b", read_gexf),
    (".graphml", rb"<graphml\b", partial(read_with_igraph, "GraphML")),
    (".gml", rb"(^|\A\W*)\s*graph\s*\[", partial(read_with_igraph, "GML")),
    (".paj", rb"(^|\A\W*)\*vertices\s", partial(read_with_igraph, "Pajek")),
]


def read_network(
    path: str | os.PathLike[str],
    labels: Any = None,
    weighted: bool = False,
    largest_component: bool = False,
    header: bool | None = None,
) -> Network:
    """The file's graph, with its nodes' `.names`, and `.notes` on what the convention did to it.

    `labels` is a node attribute, a file of names and labels, `FILE:COLUMN`, or a mapping.
    `header` says whether an edge list's first row names its columns, where that is not clear.
    """
    path = Path(path).expanduser()
    arcs = _read(path, header)
    notes, kept = arcs.notes, np.arange(len(arcs.names))
    if arcs.weights is not None and (weighted or not arcs.guess) and not arcs.weights.all():
        arcs = _without_zeros(arcs)
    if weighted and arcs.guess and arcs.weights is not None:
        notes.append(f"The weights are the column {arcs.guess}.")
    adjacency = _weighted(path, arcs) if weighted else _simple(arcs)
    if not adjacency.nnz:
        raise InputError(
            f"{path} has no edge between two nodes. If it was cut short, fetch it again."
        )

    if loops := int(np.sum(arcs.sources == arcs.targets)):
        notes.append(f"Dropped {counted(loops, 'loop')}.")
    if (joining := len(arcs.sources) - loops) > adjacency.nnz // 2:
        notes.append(
            f"Merged {counted(joining, 'arc')} into {counted(adjacency.nnz // 2, 'edge')}."
        )
    if not weighted and arcs.weights is not None and (arcs.weights != 1).any():
        notes.append("The file has weights, which are not used. To use them, add --weighted.")
    if largest_component:
        component = connected_components(adjacency, directed=False)[1]
        kept = np.flatnonzero(component == np.bincount(component).argmax())
        notes.append(f"Kept the largest component: {len(kept):,} of {len(component):,} nodes.")
        adjacency = csr_array(adjacency[kept][:, kept])

    groups = None if labels is None else labels_of(arcs, kept, labels, notes)
    names: NDArray[Any] = np.array(arcs.names, object)[kept]
    name = re.sub(r"(\.\w{1,7})?(\.gz)?$", "", path.name, flags=re.I) or path.name
    kind = "weighted" if weighted else "unweighted"
    size = f"{counted(len(kept), 'node')} and {counted(adjacency.nnz // 2, 'edge')}"
    notes.insert(0, f"Read {path.name} as simple, undirected and {kind}: {size}.")
    return Network(adjacency, groups, names, name, weighted, tuple(notes))


def _read(path: Path, header: bool | None) -> Arcs:
    data = read_bytes(path)
    endings = [ending.lower() for ending in path.suffixes if ending.lower() != ".gz"][-1:]
    by_content = (
        read for _, start, read in FORMATS if re.search(start, data[:4096], re.I | re.M | re.S)
    )
    by_ending = (read for ending, _, read in FORMATS if [ending] == endings)
    if read := next(by_content, None) or next(by_ending, None):
        return read(path, data)
    whole = read_table(path, data)
    table, rows = whole.without_comments(), len(whole.cells)
    del data, whole
    if table.cells.is_empty():
        raise InputError(f"{path} has only comments. If its names start with # or %, rename them.")
    arcs = read_matrix_table(table) or read_edge_list(table, header)
    if marked := rows - len(table.cells):
        arcs.notes.append(f"Took {counted(marked, 'line')} that start with # or % for comments.")
    return arcs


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


def _simple(arcs: Arcs) -> csr_array:
    return Graph.from_edges(len(arcs.names), distinct_pairs(arcs.sources, arcs.targets)).adjacency


def _weighted(path: Path, arcs: Arcs) -> csr_array:
    """Weights of repeated arcs add up, and so do the two directions unless they only mirror."""
    weights, n = arcs.weights, len(arcs.names)
    if weights is None:
        raise InputError(
            f"{path} has no weights. Name their column weight, or leave out --weighted."
        )
    if (bad := ~((weights >= 0) & (weights < 1e100))).any():
        at = int(bad.argmax())
        place = f", line {arcs.lines[at]}" if arcs.lines is not None else ""
        ends = " and ".join(repr(arcs.names[end[at]]) for end in (arcs.sources, arcs.targets))
        raise InputError(
            f"{path}{place}: the weight between {ends} is negative or not a plain number. "
            "Write it like 1234.5, or leave out --weighted."
        )
    keep = arcs.sources != arcs.targets
    matrix = csr_array((weights[keep], (arcs.sources[keep], arcs.targets[keep])), shape=(n, n))
    if (matrix - matrix.T).count_nonzero():
        if matrix.multiply(matrix.T).nnz:
            arcs.notes.append("Added up the weights of the two directions.")
        matrix = csr_array(matrix + matrix.T)
    matrix.sort_indices()
    return matrix
