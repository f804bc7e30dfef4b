"""A user's own network, as the store keeps it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ingest.graph import Graph
from ingest.spelling import digest
from store.files import as_table
from store.schema import NETWORKS


@dataclass(frozen=True, eq=False)
class Network(Graph):
    """A graph with no loops. `notes` say what reading it did to the file's content."""

    name: str = "network"
    weighted: bool = False
    notes: tuple[str, ...] = ()
    attributes: dict[str, list[Any]] = field(default_factory=dict)  # of the nodes; not stored

    @cached_property
    def structure(self) -> str:
        """A hash of the edges and weights, which is all that a null model depends on."""
        pairs, weights = self.edge_list
        arrays = np.array([self.n], "<i8"), pairs.astype("<i4"), weights.astype("<f8")
        return digest(*(array.tobytes() for array in arrays), bytes([self.weighted]))

    @cached_property
    def id(self) -> str:
        """A hash of everything."""
        texts = [self.structure, self.name], _texts(self.names), _texts(self.labels)
        return digest(*("\0".join(each or []).encode() for each in texts))

    def to_record(self) -> pa.Table:
        pairs, weights = self.edge_list
        row = {
            **{"id": self.id, "structure": self.structure, "network": self.name},
            **{"nodes": self.n, "weighted": self.weighted, "notes": self.notes},
            **{"node_names": _texts(self.names), "node_labels": _texts(self.labels)},
            **{"sources": pairs[:, 0].copy(), "targets": pairs[:, 1].copy()},
            "weights": weights if self.weighted else None,
        }
        return as_table([row], NETWORKS)

    @classmethod
    def from_record(cls, record: pa.Table) -> Network:
        def array(name: str) -> Any:
            values = record[name][0].values
            return None if values is None else values.to_numpy(zero_copy_only=False)

        (row,) = record.select(["network", "nodes", "weighted", "notes"]).to_pylist()
        pairs = np.column_stack([array("sources"), array("targets")])
        adjacency = Graph.from_edges(row["nodes"], pairs, weights=array("weights")).adjacency
        labels = None if (texts := array("node_labels")) is None else texts.astype(str)
        about = row["network"], row["weighted"], tuple(row["notes"])
        return cls(adjacency, labels, array("node_names"), *about)


def _texts(values: Any) -> list[str] | None:
    return None if values is None else [*map(str, values.tolist())]
