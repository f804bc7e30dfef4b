"""Read a network from any common file, under one convention: simple, undirected and unweighted."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ingest.convert import library_arcs, with_attributes
from ingest.network import Network
from ingest.readers.convention import network_of
from ingest.readers.examples import GENERATORS, PREFIX, example_graph
from ingest.readers.formats import read_arcs
from ingest.readers.options import NO_WEIGHT, Options
from ingest.readers.source import PACKED, Source
from store.errors import InputError


def read_network(
    path: str | os.PathLike[str],
    labels: Any = None,
    weighted: bool = False,
    largest_component: bool = False,
    header: bool | None = None,
    *,
    layout: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    weight: str | int | None = None,
    separator: str | None = None,
    threshold: float | str | None = None,
    two_mode: bool = False,
) -> Network:
    """The file's graph, with its nodes' `.names`, and `.notes` on how it was read.

    `labels` is a node attribute, a file of names and labels, `FILE:COLUMN`, or a mapping.
    A file that can be read in two ways is refused, with the option that settles it:

    - `layout`: "edges", "matrix", "incidence" or "neighbours".
    - `header`: whether the first row names the columns.
    - `columns`: the two that hold an edge's nodes, by name or by number from 1.
    - `weight`: the column or attribute whose weights are used, or "none".
    - `separator`: one character, or "tab", "space", "comma", "semicolon" or "bar".
    - `threshold`: only weights above it are edges.
    - `two_mode`: the two columns, or a matrix's rows and columns, are different kinds of node.
    """
    path = Path(path).expanduser()
    options = Options.of(weighted, header, layout, columns, weight, separator, threshold, two_mode)
    if str(path).startswith(PREFIX) and not path.exists():
        options.refuse("an example", "columns", "layout", "separator", "two_mode")
        graph = example_graph(name := str(path).removeprefix(PREFIX))
        is_needed = (options.weighted or threshold is not None) and options.weight != NO_WEIGHT
        arcs = library_arcs(graph, (options.weight or "weight") if is_needed else None)
        assert arcs is not None
        arcs = with_attributes(arcs, graph)
    elif str(path) in GENERATORS and not path.exists():
        raise InputError(f"There is no file {path}. For the example, write {PREFIX}{path}.")
    else:
        name = re.sub(r"\.\w{1,7}$", "", PACKED.sub("", path.name)) or path.name
        arcs = read_arcs(Source.at(path), options)
    return network_of(arcs, path, name, labels, options, largest_component)
