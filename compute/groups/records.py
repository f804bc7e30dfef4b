"""Keep a network's groups, and drawings, in the store. For each network the latest stand."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from compute.groups.drawing import drawing
from compute.groups.result import Groups
from ingest.models import Model
from ingest.models.nulls import Observed
from ingest.spelling import digest
from store import Store, files
from store.commit import commit_records, stored_values
from store.locks import reading
from store.schema import DIVISIONS, TABLES


def keep_groups(store: Store, found: Groups) -> None:
    network, curve = found.network, Observed(found.network).curve
    content = digest(network.id.encode(), found.labels.tobytes(), repr(found.facts).encode())
    if _latest(store, curve) == content:
        return
    row = {name: value for name, value in found.facts.items() if name in DIVISIONS}
    row |= {f"group_{name}": values for name, values in found.columns.items()}
    row |= {"node_found": found.labels, "node_confidence": np.nan_to_num(found.confidence)}
    key = {"id": content, "curve": curve}
    _commit(store, "drawings", key | {"delta": 0.0} | drawing(network, found.labels))
    _commit(store, "divisions", key | row)


def keep_drawings(store: Store, points: list[tuple[Model, str, int]]) -> None:
    """Of the first graph of each point, measure and seed, coloured by its true groups."""
    drawn = stored_values(store, "drawings", "id")
    for point, measure, seed in points:
        key = {"curve": point.curve, "delta": point.delta}
        if (content := digest(repr((key, measure, seed)).encode())) not in drawn:
            graph = point.realize(measure, seed, 0)
            group = np.where(graph.strengths > 0, graph.membership, -1)
            if graph.edges:
                _commit(store, "drawings", key | {"id": content} | drawing(graph, group))


def _commit(store: Store, table: str, row: dict[str, Any]) -> None:
    row["stated"] = datetime.now(UTC).replace(tzinfo=None)
    commit_records(store, table, files.as_table([row], TABLES[table]))


def _latest(store: Store, curve: str) -> str | None:
    with reading(store):
        paths = store.files(store.root / "divisions")
        tables = [files.read(path, "divisions", ["stated", "id", "curve"]) for path in paths]
    rows = [row for table in tables for row in table.to_pylist() if row["curve"] == curve]
    return max(rows, key=lambda row: row["stated"])["id"] if rows else None
