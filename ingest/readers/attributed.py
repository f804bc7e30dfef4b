"""Formats whose nodes have attributes: GML, GraphML and Pajek by igraph, and GEXF by networkx."""

import html
import io
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl

from ingest.arcs import Arcs, as_text
from ingest.readers.tables import as_numbers
from store.errors import InputError

NAMES = ("name", "label", "id")  # the first of these that tells all the nodes apart names them
WEIGHTS = ("weight", "value")


def _arcs(nodes: dict[str, list[Any]], n: int, pairs: Any, edges: dict[str, list[Any]]) -> Arcs:
    texts = {key: [*map(as_text, values)] for key, values in nodes.items()}
    given = (texts[key] for name in NAMES for key in texts if key.casefold() == name)
    names = next((each for each in given if len(set(filter(None, each))) == n), range(1, n + 1))
    weights = next(
        (edges[key] for name in WEIGHTS for key in edges if key.casefold() == name), None
    )
    if weights is not None:
        weights = as_numbers(pl.Series([as_text(each) or "1" for each in weights], dtype=pl.String))  # type: ignore[assignment]
    sources, targets = np.array(pairs, np.int32).reshape(-1, 2).T
    return Arcs([*map(str, names)], sources, targets, weights, attributes=texts)  # type: ignore[arg-type]


def _malformed(path: Path, kind: str, error: Exception) -> InputError:
    cause = str(error).strip().rstrip(".")
    return InputError(f"{path} is not valid {kind}: {cause}. Mend it, or fetch it again.")


def read_with_igraph(kind: str, path: Path, data: bytes) -> Arcs:
    import igraph  # slow to load, and an edge list does not need it

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        (copy := Path(folder, "graph")).write_bytes(data.removeprefix(b"\xef\xbb\xbf"))
        try:
            graph = getattr(igraph.Graph, f"Read_{kind}")(str(copy))
            nodes, edges = (
                {key: each[key] for key in each.attributes()} for each in (graph.vs, graph.es)
            )
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except (igraph.InternalError, NotImplementedError, MemoryError) as error:
            cause = Exception(str(error).partition(": ")[2].partition(" -- ")[0] or error)
            raise _malformed(path, kind, cause) from None
    if kind == "GML":  # igraph leaves the numbered entities that stand for accents
        nodes = {
            key: [html.unescape(x) if isinstance(x, str) else x for x in each]
            for key, each in nodes.items()
        }
    return _arcs(nodes, graph.vcount(), graph.get_edgelist(), edges)


def read_gexf(path: Path, data: bytes) -> Arcs:
    import networkx as nx

    try:
        # networkx knows only one of the spellings that this version's namespace has.
        known = re.sub(rb'"http://(www\.)?gexf.net/1\.2"', b'"http://www.gexf.net/1.2draft"', data)
        graph = nx.read_gexf(io.BytesIO(known))
    except (ParseError, nx.NetworkXError, ValueError, KeyError, TypeError) as error:
        raise _malformed(path, "GEXF", error) from None
    index, edges = {node: at for at, node in enumerate(graph)}, [*graph.edges(data=True)]
    keys = {key: None for _, own in graph.nodes(data=True) for key in own if key != "viz"}
    nodes = {key: [own.get(key) for _, own in graph.nodes(data=True)] for key in keys}
    pairs = [(index[i], index[j]) for i, j, _ in edges]
    weights = [own.get("weight") for *_, own in edges]
    return _arcs(
        nodes | {"id": [*index]}, len(index), pairs, {"weight": weights} if any(weights) else {}
    )
