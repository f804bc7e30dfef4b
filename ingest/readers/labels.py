"""Each node's group: from an attribute, or from a file or mapping joined by node name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.arcs import Arcs, as_text
from ingest.readers.attributed import NAMES
from ingest.readers.tables import plain_name, read_table
from store.errors import InputError
from store.words import counted

GROUPS = ("group", "community", "class", "cluster")  # headings to prefer to the second column


def labels_of(arcs: Arcs, kept: NDArray[Any], given: Any, notes: list[str]) -> NDArray[np.str_]:
    """For the nodes that are `kept`."""
    attributes = {plain_name(key): key for key in arcs.attributes}
    if not (hasattr(given, "items") or isinstance(given, str | Path)):
        raise InputError(
            "labels must be an attribute's name, a file, or a mapping from node names."
        )
    if hasattr(given, "items"):
        found = _joined(arcs, {as_text(key): as_text(value) for key, value in given.items()})
    elif given in arcs.attributes or (
        plain_name(str(given)) in attributes and not Path(given).is_file()
    ):
        found = arcs.attributes.get(given) or arcs.attributes[attributes[plain_name(given)]]
    else:
        found = _joined(arcs, _read(*_file_and_column(arcs, str(given)), arcs, notes))

    labels = [found[node] for node in kept]
    if bare := [
        arcs.names[node] for node, label in zip(kept, labels, strict=True) if label is None
    ]:
        raise InputError(
            f"{counted(len(bare), 'node')} of {len(kept):,} got no label, such as {bare[0]!r}. "
            "Give each node one, under its name in the network's file."
        )
    if not 1 < (groups := len(set(labels))) < len(labels):
        raise InputError(
            f"Those labels put {len(labels):,} nodes in {counted(groups, 'group')}. Name the "
            "attribute that holds their groups, or a file's column as FILE:COLUMN."
        )
    return np.array(labels, str)


def _joined(arcs: Arcs, labels: Mapping[Any, str | None]) -> list[str | None]:
    """A file may give its nodes both a label and an id. Join on whichever matches most."""
    namings = [arcs.names, *(each for key, each in arcs.attributes.items() if key in NAMES)]
    best: Sequence[Any] = max(namings, key=lambda names: sum(name in labels for name in names))
    return [labels.get(name) for name in best]


def _file_and_column(arcs: Arcs, given: str) -> tuple[Path, str | None]:
    file, _, column = given.rpartition(":")
    for path, name in ((Path(given), None), (Path(file), column)):
        if path.expanduser().is_file():
            return path.expanduser(), name
    own = f"The nodes have: {', '.join(arcs.attributes)}." if arcs.attributes else "Check the path."
    raise InputError(f"{given!r} is neither a node attribute nor a file of labels. {own}")


def _read(path: Path, wanted: str | None, arcs: Arcs, notes: list[str]) -> dict[str, str | None]:
    table = read_table(path)
    if table.cells.width < 2:
        raise table.fault(0, "a row needs a node's name and then its label.")
    known = {*arcs.names, *(name for key in NAMES for name in arcs.attributes.get(key, []))}
    matches = [sum(name in known for name in set(column)) for column in table.cells[:, :2]]
    numbered = table.cells[0, 0] is None  # a data frame's row numbers have no heading
    key = int(
        matches[1] + numbered > matches[0] and (matches[1] > matches[0] or table.cells.width > 2)
    )
    first = next((row for row, name in enumerate(table.column(key)) if name in known), 0)
    headings = [row for row in table.cells[:first].rows() if row[0 if key else 1] or row[-1]]
    names = [[*map(plain_name, row)] for row in headings]

    sought = GROUPS if wanted is None else (plain_name(wanted),)
    found = [
        (row, names[at].index(name))
        for name in sought
        for at, row in enumerate(headings)
        if name in names[at]
    ]
    if wanted is not None and not found:
        valid = ", ".join(filter(None, headings[-1])) if headings else "none, as it has no header"
        raise InputError(f"{path} has no column {wanted!r}. Its columns: {valid}.")
    body = (
        table[first:].without_comments()
        if not any(name and name[0] in "#%" for name in known)
        else table[first:]
    )
    usual = key + 1 if body.cells.width > key + 1 and body.column(key + 1).count() else 0
    heading, column = found[0] if found else (headings[-1] if headings else None, usual)
    if heading and body.trimmed().cells.width > 2:
        notes.append(f"The labels are the column {heading[column]!r} of {path.name}.")
    if table.separator == " " and body.cells.width > column + 1:
        more = body.column(column + 1).is_not_null()
        if more.any() and not (heading and heading[column + 1]):
            raise body.fault(
                more.arg_max() or 0, "a node can have one label. Quote one with a space."
            )

    labels: dict[str, str | None] = {}
    for row, (name, label) in enumerate(zip(body.column(key), body.column(column), strict=True)):
        if labels.setdefault(name, label) != label and name in known:
            raise body.fault(row, f"{name!r} already has the label {labels[name]!r}. Give it one.")
    return labels
