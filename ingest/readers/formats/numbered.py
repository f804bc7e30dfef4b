"""Formats that count their nodes and then number them: METIS, DIMACS and graph6."""

import re
from typing import Any

import numpy as np
lazy import networkx as nx

from ingest.arcs import Arcs
from ingest.convert import library_arcs
from ingest.readers.names import numbered
from ingest.readers.options import Options
from ingest.readers.source import Source
from ingest.readers.tables.cells import Table, as_numbers
from ingest.readers.tables.files import read_table
from ingest.readers.tables.text import without_comments
from store.errors import InputError


def read_metis(table: Table, options: Options, ending: str | None) -> Arcs | None:
    """None if the table is not `n m [flags [count]]`, and then a line for each node's neighbours.

    The flags say whether a line starts with a size and `count` weights, and each edge has a weight.
    """
    is_expected = ending in (".graph", ".metis")
    is_possible = (
        is_expected or table.is_ragged or table.word(table.codes[0]) == str(len(table) - 1)
    )
    if table.separator not in (" ", "\t") or not is_possible:
        return None
    table = without_comments(table)
    top = " ".join(table.head[0]) if len(table) else ""
    if not (found := re.fullmatch(r"(\d+) (\d+)(?: ([01]{1,3})(?: (\d+))?)?", top)):
        return None
    n, m, body = int(found[1]), int(found[2]), table[1:]
    sizes, loads, weighted = map(int, (found[3] or "").zfill(3))
    rows, places, codes = body.cells()
    places = places - sizes - loads * int(found[4] or 1)
    is_node = (places >= 0) & (places % (1 + weighted) == 0)
    values = as_numbers(body.text(codes))
    # An empty line is a node with no edge, and a comment is no node.
    lines = body.lines - np.searchsorted(table.comment_lines, body.lines)
    start = table.lines[0] - np.searchsorted(table.comment_lines, table.lines[0])
    nodes = np.arange(len(body)) if len(body) == n else lines - start - 1
    sources, targets = nodes[rows[is_node]], values[is_node] - 1
    if not len(body) or nodes[-1] >= n or not _are_nodes(targets, n):
        return None
    forth, back = sources * n + targets, targets * n + sources
    if len(targets) != 2 * m or (np.sort(forth) != np.sort(back)).any():
        if is_expected and body.is_ragged:
            raise InputError(
                f"{table.path} is not valid METIS: it declares {m:,} edges, and its rows do not "
                "list that many, each at both ends. Mend it, or give --layout."
            )
        return None
    options.refuse("METIS", "weight", "two_mode")
    weights = values[np.minimum(np.flatnonzero(is_node) + 1, len(values) - 1)] if weighted else None
    names = numbered(table.path, n, 1)
    return Arcs(names, sources, targets.astype(np.int32), weights, notes=["Format: METIS."])


def read_dimacs(source: Source, options: Options) -> Arcs:
    """`p edge n m`, and then `e u v [weight]` or `a u v weight`."""
    options.refuse("DIMACS", "weight")
    table = read_table(source, " ")
    kinds = table.text(table.column(0))
    n = int(table[(kinds == "p").to_numpy()].head[0][2])
    body = table[kinds.is_in(["e", "a"]).to_numpy()]
    ends = np.array([as_numbers(body.text(body.column(at))) - 1 for at in (1, 2)])
    if not _are_nodes(ends, n):
        raise source.malformed("DIMACS", f"an edge's ends must be numbers from 1 to {n}")
    weights = as_numbers(body.text(body.column(3)).fill_null("1")) if body.width > 3 else None
    sources, targets = ends.astype(np.int32)
    return Arcs(numbered(source.path, n, 1), sources, targets, weights, body.lines)


def read_graph6(source: Source, options: Options) -> Arcs | None:
    if not re.fullmatch(rb"(>>\w+<<)?(:?[?-~]+\s*)++", source.data):
        return None
    options.refuse("graph6", "weight", "two_mode", "separator")
    line = source.choose("graph", {str(at): x for at, x in enumerate(source.data.split(), 1)})
    try:
        graph = (nx.from_sparse6_bytes if b":" in line else nx.from_graph6_bytes)(line)
    except (nx.NetworkXError, ValueError, IndexError) as error:
        raise source.malformed("graph6", error) from None
    arcs = library_arcs(graph, None)
    assert arcs
    return Arcs([*map(str, arcs.names)], arcs.sources, arcs.targets, notes=["Format: graph6."])


def _are_nodes(values: Any, n: int) -> bool:
    return bool(np.all((values >= 0) & (values < n) & (values == np.floor(values))))
