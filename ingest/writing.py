"""Write a network with its nodes' attributes, for Gephi and Cytoscape."""

import re
from pathlib import Path
from typing import Any

from ingest.network import Network

ENDINGS = ".graphml", ".gexf"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_network(
    network: Network, attributes: dict[str, list[Any]], path: Path, ending: str
) -> None:
    """A value of None is left out. Each node's name is its id, and the label that Gephi shows."""
    import networkx as nx

    def plain(value: Any) -> Any:
        return NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value

    given = range(network.n) if network.names is None else network.names
    names = [plain(str(name)) for name in given]
    ids = names if len(set(names)) == network.n else range(network.n)
    graph, columns = nx.Graph(), {"name": names, "label": names, **attributes}
    for node, *values in zip(ids, *columns.values(), strict=True):
        own = zip(columns, values, strict=True)
        graph.add_node(node, **{key: plain(value) for key, value in own if value is not None})
    pairs, weights = network.edge_list
    graph.add_edges_from(
        (ids[one], ids[two], {"weight": weight} if network.weighted else {})
        for (one, two), weight in zip(pairs.tolist(), weights.tolist(), strict=True)
    )
    (nx.write_gexf if ending == ".gexf" else nx.write_graphml)(graph, path)
