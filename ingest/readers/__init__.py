"""Read a network from any common file, under one convention: simple, undirected and unweighted."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ingest.arcs import Arcs
from ingest.convert import library_arcs, with_attributes
from ingest.network import Network
from ingest.readers.attributed import read_gexf, read_with_igraph
from ingest.readers.convention import network_of
from ingest.readers.edge_list import read_edge_list
from ingest.readers.examples import PREFIX, example_graph
from ingest.readers.matrix import read_matrix_market, read_matrix_table, read_npz
from ingest.readers.tables import read_bytes, read_table
from store.errors import InputError
from store.words import counted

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
    if str(path).startswith(PREFIX) and not path.exists():
        graph = example_graph(name := str(path).removeprefix(PREFIX))
        arcs = library_arcs(graph, "weight" if weighted else None)
        assert arcs is not None
        arcs = with_attributes(arcs, graph)
        return network_of(arcs, path, name, labels, weighted, largest_component)
    name = re.sub(r"(\.\w{1,7})?(\.gz)?$", "", path.name, flags=re.I) or path.name
    return network_of(_read(path, header), path, name, labels, weighted, largest_component)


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
