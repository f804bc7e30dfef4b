"""Let a function take over the rows of format version 1, whose hash of it cannot be made again.

That hash was of bytecode. A function claims such a curve by reproducing a few rows at each point.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
lazy from scipy.sparse.linalg import LinearOperator, eigsh

from ingest.graph import Graph
from ingest.models.custom import Custom
from store import files
from store.errors import UserError
from store.holdings import Key
from store.layout import Store
from store.locks import reading

Row = Mapping[str, Any]

CLAIMABLE = re.compile(r"[0-9a-f]{12}")
KEY = ("delta", "measure", "seed", "realization")
WITNESSES = ("nodes", "edges", "strength_mean_square", "ds_mean_squares", "modularity_lambda")
DENSE_NODES = 300


def claims(point: Custom, store: Store) -> bool:
    """Whether the point's function gives the graphs that are stored on its curve."""
    rows = [*samples(store, "realizations", (point.curve,), WITNESSES, "modularity_lambda")]
    return bool(rows) and all(reproduces(point, row) for row in rows)


def samples(
    store: Store, table: str, key: Key, columns: tuple[str, ...], telling: str
) -> Iterator[Row]:
    """At each point: the first and last rows, and those where `telling` is least and greatest."""
    if not store.exists():
        return
    with reading(store):
        paths = store.files(store.partition(table, key))
        parts = [files.read(path, table, [*KEY, *columns]) for path in paths]
    if parts:
        rows = pa.concat_tables(parts).sort_by([(name, "ascending") for name in KEY])
        deltas, values = rows["delta"].to_numpy(), np.nan_to_num(rows[telling].to_numpy())
        for at in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(deltas)) + 1):
            picks = at[0], at[-1], at[values[at].argmin()], at[values[at].argmax()]
            yield from rows.take(np.unique(picks)).to_pylist()


def reproduces(point: Custom, row: Row) -> bool:
    try:
        graph = point.at(row["delta"]).realize(row["measure"], row["seed"], row["realization"])
    except UserError:
        return False
    s, groups = graph.strengths, graph.groups
    ds = [np.mean(graph.ds[group] ** 2) for group in groups] if len(groups) == 2 else []
    found: list[Any] = [graph.n, graph.edges, s @ s / graph.n, *ds]
    stored = [*(row[name] for name in WITNESSES[:3]), *(row["ds_mean_squares"] or [])]
    if len(found) != len(stored) or not np.allclose(found, stored, rtol=1e-9, atol=0):
        return False
    # Degrees alone would not tell two rewirings apart.
    allowed = 2e-4 * min(s.max(), 1) + 1e-5 * s.max()
    return not graph.edges or abs(_modularity_lambda(graph) - row["modularity_lambda"]) <= allowed


def _modularity_lambda(graph: Graph) -> float:
    a, s = graph.adjacency, graph.strengths
    if graph.n <= DENSE_NODES:
        return float(np.linalg.eigvalsh(a.toarray() - np.outer(s, s / s.sum()))[-1])

    q = LinearOperator(a.shape, lambda x: a @ x - s / s.sum() * (s @ x), dtype=float)
    return float(eigsh(q, 1, which="LA", tol=1e-5, return_eigenvectors=False, rng=0)[0])
