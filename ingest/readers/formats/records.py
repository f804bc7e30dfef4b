"""Text formats that list their nodes and then their edges: GML, Pajek, JSON, LGL and TGF."""

import html
import json
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
lazy import igraph

from ingest.arcs import Arcs, as_text
from ingest.readers.formats.attributes import Columns, attributed_arcs, by_column, numbers_of
from ingest.readers.matrices import require_unsigned
from ingest.readers.names import require_size
from ingest.readers.options import Options
from ingest.readers.source import Source
from store.errors import InputError

_PAJEK_OBJECT = re.compile(
    r"^[ \t]*\*(network|partition|vector|permutation|cluster|hierarchy)\b(.*)", re.I | re.M
)
_PAJEK_SECTION = re.compile(r"^[ \t]*(\*(?:arcs|edges|links|matrix)\w*).*", re.I | re.M)
_PAJEK_TIMES = re.compile(r"(?m)[ \t]\[[-\d,* ]+\][ \t]*$")


def _with_igraph(kind: str, source: Source, text: str) -> tuple[int, Any, Columns, Columns]:
    """It is given only checked text, since it aborts the interpreter on any other."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        (copy := Path(folder, "graph")).write_text(text, encoding="utf-8")
        try:
            graph = getattr(igraph.Graph, f"Read_{kind}")(str(copy))
        except (igraph.InternalError, NotImplementedError, MemoryError, ValueError) as error:
            cause = str(error).partition(": ")[2].partition(" -- ")[0]
            raise source.malformed(kind, cause or error) from None
    nodes, edges = ({key: each[key] for key in each.attributes()} for each in (graph.vs, graph.es))
    return graph.vcount(), graph.get_edgelist(), nodes, edges


def read_gml(source: Source, options: Options) -> Arcs:
    # As numbered entities, accents are safe in igraph's messages too. It leaves them as they are.
    text = source.text().encode("ascii", "xmlcharrefreplace").decode()
    n, pairs, nodes, edges = _with_igraph("GML", source, text)
    for values in nodes.values():
        values[:] = [html.unescape(x) if isinstance(x, str) else x for x in values]
    return attributed_arcs(source, options, n, pairs, nodes, edges)


def read_pajek(source: Source, options: Options) -> Arcs:
    """All of a network's relations are merged. A project's partitions become attributes."""
    first, *rest = _PAJEK_OBJECT.split(re.sub(r"(?m)^/\*.*", "", source.text()))
    objects = [("network", "", first), *zip(rest[::3], rest[1::3], rest[2::3], strict=True)]
    networks: dict[str, str] = {}
    for kind, name, text in objects:
        if kind.lower() == "network" and (size := re.search(r"(?i)\*vertices\s+(\d+)", text)):
            require_size(source.path, int(size[1]))
            name = name.strip(' \t"')
            networks[name if name and name not in networks else str(len(networks) + 1)] = text
    vertices, *sections = _PAJEK_SECTION.split(source.choose("network", networks))
    # igraph knows no relations or times, and takes a missing weight for 0 if others are given.
    read = []
    for kind, text in zip(sections[::2] or ["*Edges"], sections[1::2] or [""], strict=True):
        kind, text = kind.lower().replace("links", "arcs"), re.sub(r"(?m)^[ \t]*\d+:", "", text)
        text = _PAJEK_TIMES.sub("", f"{vertices}\n{kind}\n{text}\n")
        if kind in ("*arcs", "*edges"):
            head, _, lines = text.rpartition(f"\n{kind}\n")
            lines = re.sub(r"(?m)^([ \t]*\d+[ \t]+\d+)(?=[ \t]*$|[ \t]+[a-zA-Z])", r"\1 1", lines)
            text = f"{head}\n{kind}\n{lines}"
        read.append(_with_igraph("Pajek", source, _unbroken(text)))
        if kind == "*matrix" and options.threshold is None:
            require_unsigned(source.path, np.array(read[-1][3].get("weight", [])))
    n, _, nodes, _ = read[0]
    edges = {
        key: [x for _, pairs, _, own in read for x in own.get(key, [None] * len(pairs))]
        for key in dict.fromkeys(key for *_, own in read for key in own)
    }
    for kind, name, text in objects:
        if kind.lower() in ("partition", "vector") and len(values := partition(text)) == n:
            nodes[name.strip(' \t"') or kind.lower()] = values
    return attributed_arcs(source, options, n, [x for each in read for x in each[1]], nodes, edges)


def _unbroken(text: str) -> str:
    """igraph takes an empty line for the end of the network."""
    return re.sub(r"\n\s*\n", "\n", text).lstrip()


def partition(text: str) -> list[str]:
    """The values in a Pajek partition or vector, one for each node in order."""
    return re.sub(r"(?m)^\s*[*%].*", "", text).split()


def read_node_link(source: Source, options: Options) -> Arcs:
    """As networkx and D3 write it. Where the nodes have no id, a link gives their places."""
    try:
        content = json.loads(source.text())
    except (json.JSONDecodeError, RecursionError) as error:
        raise source.malformed("JSON", error) from None
    try:
        nodes = [each if isinstance(each, dict) else {"id": each} for each in content["nodes"]]
        links = [dict(each) for each in content["links" if "links" in content else "edges"]]
        ends = [link.pop(end) for link in links for end in ("source", "target")]
    except KeyError, TypeError, ValueError:
        raise InputError(
            f"{source.path} is JSON, but not node-link data: a list `nodes`, and a list `links` or "
            "`edges` with a `source` and a `target` each. Write it with networkx.node_link_data."
        ) from None
    columns, ends = by_column(nodes), [*map(as_text, ends)]
    namings = [[*map(as_text, columns[key])] for key in ("id", "name", "key") if key in columns]
    namings.append([*map(str, range(len(nodes)))])
    ids = next((each for each in namings if {*ends} <= {*each}), namings[0])
    pairs = numbers_of(source, ids, ends)
    return attributed_arcs(source, options, len(nodes), pairs, columns, by_column(links))


def read_lgl(source: Source, options: Options) -> Arcs:
    arcs = attributed_arcs(source, options, *_with_igraph("Lgl", source, source.text()))
    arcs.notes.append("Format: LGL.")
    return arcs


def read_tgf(source: Source, options: Options) -> Arcs | None:
    """The Trivial Graph Format: `id label` rows, a `#`, and `id id label` rows."""
    if len(halves := re.split(r"(?m)^#\s*$", source.text())) != 2:
        return None
    nodes, edges = (
        [[*line.split(None, cuts), None, None] for line in half.split("\n") if line.strip()]
        for cuts, half in enumerate(halves, 1)
    )
    ids, labels = [row[0] for row in nodes], [row[1] for row in nodes]
    pairs = numbers_of(source, ids, (end for row in edges for end in row[:2]))
    columns = {"id": ids, "label": labels}, {"label": [row[2] for row in edges]}
    arcs = attributed_arcs(source, options, len(ids), pairs, *columns)
    arcs.notes.append("Format: TGF.")
    return arcs
