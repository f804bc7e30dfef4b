"""The arcs of a format whose nodes and edges have attributes."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from ingest.arcs import NAMES, WEIGHTS, Arcs, as_text
from ingest.readers.options import NO_WEIGHT, Options
from ingest.readers.source import Source
from ingest.readers.tables.cells import as_weights
from ingest.readers.tables.heading import place_of
from store.errors import InputError

Columns = dict[str, list[Any]]  # each attribute's value for every node, or for every edge


def attributed_arcs(
    source: Source, options: Options, n: int, pairs: Any, nodes: Columns, edges: Columns
) -> Arcs:
    texts = {key: [*map(as_text, values)] for key, values in nodes.items()}
    given = (texts[key] for name in NAMES for key in texts if key.casefold() == name)
    names = next((each for each in given if len(set(filter(None, each))) == n), range(1, n + 1))
    sources, targets = np.array(pairs, np.int32).reshape(-1, 2).T
    arcs = Arcs([*map(str, names)], sources, targets, attributes=texts, columns=[*edges])
    sought = WEIGHTS if options.weight is None else [options.weight]
    places = [at for name in sought if (at := place_of(name, arcs.columns)) is not None]
    if places:
        missing = "1" if options.threshold is None else "0"
        values = [as_text(each) or missing for each in edges[arcs.columns[places[0]]]]
        arcs.weights = as_weights(pl.Series(values, dtype=pl.String))
    elif options.weight not in (None, NO_WEIGHT):
        raise InputError(
            f"No edge of {source.path} has an attribute {options.weight!r}. "
            f"They have: {', '.join(edges) or 'none'}."
        )
    return arcs


def by_column(records: Sequence[Mapping[str, Any]]) -> Columns:
    keys = {key: None for record in records for key in record}
    return {key: [record.get(key) for record in records] for key in keys}


def numbers_of(source: Source, ids: Sequence[Hashable], ends: Iterable[Hashable]) -> list[int]:
    """The place of each end among the nodes."""
    index = {each: at for at, each in enumerate(ids)}
    if len(index) < len(ids):
        twice = next(each for at, each in enumerate(ids) if index[each] != at)
        raise InputError(f"{source.path} has two nodes with the id {twice!r}. Give each its own.")
    try:
        return [index[end] for end in ends]
    except KeyError as error:
        raise InputError(
            f"{source.path} has an edge to {error}, which is not among its nodes. Add that node."
        ) from None
