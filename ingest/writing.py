"""Write a network with its nodes' attributes, for Gephi and Cytoscape."""

import re
from pathlib import Path
from typing import Any

lazy import networkx as nx

from ingest.network import Network

ENDINGS = ".graphml", ".gexf"
RESERVED = "id", "pid", "start", "end", "spells", "slices", "parents", "viz", "key"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_network(
    network: Network, attributes: dict[str, list[Any]], path: Path, ending: str
) -> None:
    """A value of None is left out. Each node's name is its id, and by default the label shown."""

    def plain(value: Any) -> Any:
        return NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value

    given = range(network.n) if network.names is None else network.names
    names = [plain(str(name)) for name in given]
    ids = names if len(set(names)) == network.n else range(network.n)
    # networkx would take these for parts of GEXF itself.
    attributes = {f"{key}_" if key in RESERVED else key: x for key, x in attributes.items()}
    graph, columns = nx.Graph(), {"label": names, **attributes, "name": names}
    for node, *values in zip(ids, *columns.values(), strict=True):
        own = zip(columns, values, strict=True)
        graph.add_nodes_from([(node, {plain(key): plain(x) for key, x in own if x is not None})])
    pairs, weights = network.edge_list
    graph.add_edges_from(
        (ids[one], ids[two], {"weight": weight} if network.weighted else {})
        for (one, two), weight in zip(pairs.tolist(), weights.tolist(), strict=True)
    )
    (nx.write_gexf if ending == ".gexf" else nx.write_graphml)(graph, path)
