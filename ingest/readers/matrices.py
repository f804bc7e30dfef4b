"""The arcs of a matrix, whatever file held it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ingest.arcs import Arcs, as_text, symmetrised
from ingest.readers.names import numbered, two_sides
from ingest.readers.options import Options
from store.errors import InputError


def matrix_arcs(
    path: Path,
    matrix: Any,
    options: Options,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
    first: int = 0,
) -> Arcs:
    """Nodes with no names are numbered from `first`."""
    options.refuse("a matrix", "weight", "columns")
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"{path} holds an array of {matrix.dtype} and shape {matrix.shape}. Give a real matrix."
        )
    (height, width), square = matrix.shape, not options.two_mode
    if square and height != width:
        raise InputError(
            f"{path} holds a {height:,} by {width:,} matrix, which is not square. If its rows and "
            "columns are the two sides of a two-mode network, give --two-mode. "
            "If it lists edges, give --layout edges."
        )
    names = [as_text(name) or "" for name in rows] or numbered(path, height, first)
    entries = sparse.csr_array(matrix.astype(float))
    entries.sum_duplicates()
    if (unknown := np.isnan(entries.data)).any():
        if options.threshold is None and not (square and _mirrors_are_known(entries)):
            raise InputError(
                f"{path} has missing entries, such as NA, so some ties are unknown. "
                "To take them as absent, give --threshold 0."
            )
        entries.data[unknown] = 0
    entries.eliminate_zeros()
    if square and (mean := symmetrised(entries)) is not None:
        entries = mean
    found = entries.tocoo()
    if options.threshold is None:
        require_unsigned(path, found.data[(found.row != found.col) | (not square)])
    if square:
        return Arcs(names, found.row, found.col, found.data)
    right = [as_text(name) or "" for name in columns] or numbered(path, width, first)
    return Arcs(two_sides(names, right), found.row, found.col + height, found.data)


def require_unsigned(path: Path, entries: Any) -> None:
    if (entries < 0).any():
        raise InputError(
            f"{path} is a signed matrix, with entries from {entries.min():g} to "
            f"{entries.max():g}. Say which are edges: --threshold 0 keeps the positive ones."
        )


def _mirrors_are_known(entries: sparse.csr_array) -> bool:
    """As where only one triangle is filled in, or the diagonal is not."""
    unknown = sparse.csr_array(
        (np.isnan(entries.data), entries.indices, entries.indptr), entries.shape
    )
    return not sparse.triu(unknown.multiply(unknown.T), 1).count_nonzero()
