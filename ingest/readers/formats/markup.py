"""GraphML and GEXF, in any namespace.

Only the nodes, edges and attributes are taken from the XML. The graph libraries also interpret
colours, vector types and nesting, and each refuses or misreads some valid files for it.
"""

from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ingest.arcs import Arcs
from ingest.readers.formats.attributes import Columns, attributed_arcs, numbers_of
from ingest.readers.options import Options
from ingest.readers.source import Source
from store.errors import InputError


def read_graphml(source: Source, options: Options) -> Arcs:
    root, space = _parsed(source, "GraphML")
    graphs = root.findall(f"{space}graph")
    named = {each.get("id") or str(at): each for at, each in enumerate(graphs, 1)}
    if len(named) < len(graphs):
        named = {str(at): each for at, each in enumerate(graphs, 1)}
    graph = source.choose("graph", named)
    if next(graph.iter(f"{space}hyperedge"), None) is not None:
        raise InputError(f"{source.path} has hyperedges. Write each as a node, or as its pairs.")

    def columns(kind: str, elements: list[Element]) -> Columns:
        keys = [key for key in root.iter(f"{space}key") if key.get("for", "all") in (kind, "all")]
        values = {key.get("id"): [key.findtext(f"{space}default")] * len(elements) for key in keys}
        for at, element in enumerate(elements):
            for data in element:
                if (column := values.get(data.get("key"))) is not None:
                    column[at] = data.text
        found: Columns = {}
        for key in keys:  # networkx gives an attribute a key for each type of its values
            typed = _typed(values[key.get("id")], key.get("attr.type"))
            others = found.setdefault(key.get("attr.name", key.get("id", "")), typed)
            others[:] = [
                new if old is None else old for old, new in zip(others, typed, strict=True)
            ]
        return found

    nodes, edges = [*graph.iter(f"{space}node")], [*graph.iter(f"{space}edge")]
    return _arcs(source, options, nodes, edges, columns("node", nodes), columns("edge", edges))


def read_gexf(source: Source, options: Options) -> Arcs:
    root, space = _parsed(source, "GEXF")

    def columns(kind: str, elements: list[Element], own: str) -> Columns:
        lists = (each for each in root.iter(f"{space}attributes") if each.get("class") == kind)
        keys = [key for each in lists for key in each]
        values = {key.get("id"): [key.findtext(f"{space}default")] * len(elements) for key in keys}
        for at, element in enumerate(elements):
            for data in element.iterfind(f"{space}attvalues/*") if len(element) else ():
                if (column := values.get(data.get("for", data.get("id")))) is not None:
                    column[at] = data.get("value")
        found = {
            key.get("title", key.get("id", "")): _typed(values[key.get("id")], key.get("type"))
            for key in keys
        }
        given = [element.get(own) for element in elements]
        return found | {own: given} if any(given) else found

    nodes, edges = [*root.iter(f"{space}node")], [*root.iter(f"{space}edge")]
    found = columns("node", nodes, "label"), columns("edge", edges, "weight")
    return _arcs(source, options, nodes, edges, *found)


def _parsed(source: Source, kind: str) -> tuple[Element, str]:
    """The root, and the prefix that its namespace gives to a tag."""
    try:
        root = ElementTree.fromstring(source.data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise source.malformed(kind, error) from None
    return root, root.tag[: root.tag.find("}") + 1]


def _typed(values: list[Any], kind: str | None) -> list[Any]:
    def real(text: str) -> Any:
        with suppress(ValueError):  # graph-tool writes hexadecimal
            return float.fromhex(text) if "0x" in text else float(text)
        return text

    if kind in ("float", "double", "long double"):
        return [text and real(text) for text in values]
    if kind == "boolean":
        return [text and text.strip().lower() in ("true", "1") for text in values]
    return values


def _arcs(
    source: Source,
    options: Options,
    nodes: list[Element],
    edges: list[Element],
    of_nodes: Columns,
    of_edges: Columns,
) -> Arcs:
    ids = [node.get("id") for node in nodes]
    pairs = numbers_of(source, ids, (x.get(end) for x in edges for end in ("source", "target")))
    return attributed_arcs(source, options, len(ids), pairs, {"id": ids} | of_nodes, of_edges)
