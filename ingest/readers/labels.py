"""Each node's group: from an attribute, or from a file or mapping joined by node name."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.arcs import NAMES, Arcs, as_text
from ingest.readers.formats.records import partition
from ingest.readers.names import spelling
from ingest.readers.source import Source, file_of
from ingest.readers.tables.cells import Table, plain_name
from ingest.readers.tables.files import read_table
from ingest.readers.tables.heading import IDENTIFIERS, commented_heading, place_of
from ingest.readers.tables.text import without_comments
from store.errors import InputError
from store.words import counted

GROUPS = ("group", "community", "class", "cluster", "modularity class")
MOST_UNNAMED_COLUMNS = 3
MOST_SEARCHED = 50  # columns, for the one that holds the names

Labels = dict[str, str | None]


def label_nodes(arcs: Arcs, given: Any) -> list[str | None]:
    """Each node's label. A node that only a file of labels lists is added to `arcs`."""
    if hasattr(given, "items"):
        pairs = given.items()
        return _joined(arcs, {spelling(as_text(key) or ""): as_text(x) for key, x in pairs})[0]
    if not isinstance(given, str | Path):
        raise InputError(
            "labels must be an attribute's name, a file, or a mapping from node names."
        )
    keys = [*arcs.attributes]
    if (at := place_of(str(given), keys)) is not None and (
        given in keys or not Path(given).is_file()
    ):
        return arcs.attributes[keys[at]]
    path, column = _file_and_column(arcs, str(given))
    source = Source.at(path)
    if re.match(rb"\W*(%.*\s*)*\*(vertices|partition)", source.data, re.I):
        values = partition(source.text())
        if arcs.ordered:
            if len(values) != len(arcs.names):
                raise InputError(
                    f"{path} has {len(values):,} labels for {len(arcs.names):,} nodes. "
                    "Check that it is this network's partition."
                )
            return [*values]
        first = int("0" not in arcs.names)
        listed: Labels = {str(at): value for at, value in enumerate(values, first)}
    else:
        listed = _read(read_table(source), column, arcs)
    found, others = _joined(arcs, listed)
    # A list of edges has no way to mention a node with none. But a whole group of them is no group
    # of this network, and would spoil its scores.
    groups = set() if arcs.ordered else {*found}
    lone = [name for name in others if listed[name] in groups]
    if absent := [name for name in others if listed[name] not in groups]:
        names = f"{counted(len(absent), 'name')} of {path.name}, such as {absent[0]!r}"
        arcs.notes.append(f"Passed over {names}, which the network lacks.")
    if lone:
        arcs.names = [*arcs.names, *lone]
        nodes = f"{counted(len(lone), 'node')} with no edge, such as {lone[0]!r}"
        arcs.notes.append(f"Added {nodes}, from {path.name}.")
    return found + [listed[name] for name in lone]


def checked(labels: list[str | None], names: Sequence[str]) -> NDArray[np.str_]:
    if bare := [name for name, label in zip(names, labels, strict=True) if label is None]:
        raise InputError(
            f"{counted(len(bare), 'node')} of {len(names):,} got no label, such as {bare[0]!r}. "
            "Give each node one, under its name in the network's file."
        )
    if not 1 < (groups := len(set(labels))) < len(labels):
        raise InputError(
            f"Those labels put {len(labels):,} nodes in {counted(groups, 'group')}. Name the "
            "attribute that holds their groups, or a file's column as FILE:COLUMN."
        )
    return np.array(labels, str)


def _namings(arcs: Arcs) -> list[list[str]]:
    """A file may give its nodes both a label and an id."""
    given = [arcs.names, *(each for key, each in arcs.attributes.items() if key in NAMES)]
    return [[spelling(name or "") for name in names] for names in given]


def _joined(arcs: Arcs, labels: Mapping[str, str | None]) -> tuple[list[str | None], list[str]]:
    """By the naming that matches most. Also gives the names that match no node."""
    best = max(_namings(arcs), key=lambda names: sum(name in labels for name in names))
    known = {*best, ""}
    others = [name for name, label in labels.items() if name not in known and label is not None]
    return [labels.get(name) for name in best], others


def _file_and_column(arcs: Arcs, given: str) -> tuple[Path, str | None]:
    whole, (file, _, column) = Path(given).expanduser(), given.rpartition(":")
    if file and not whole.is_file() and file_of(Path(file).expanduser()):
        return Path(file).expanduser(), column
    if file_of(whole):
        return whole, None
    own = f"The nodes have: {', '.join(arcs.attributes)}." if arcs.attributes else "Check the path."
    raise InputError(f"{given!r} is neither a node attribute nor a file of labels. {own}")


def _read(table: Table, wanted: str | None, arcs: Arcs) -> Labels:
    """The names are in the column that matches most nodes, below any titles and header."""
    known = {name for names in _namings(arcs) for name in names} - {""}
    if not any(name[0] in "#%" for name in known):
        table = without_comments(table)
    table = table.tidied(columns=True)
    if table.width < 2:
        raise table.question(
            "there is only one column", "Give each row a node's name and its label."
        )
    words = [*map(spelling, table.words.to_pylist())]
    is_node = np.array([word in known for word in words])
    columns = range(min(table.width, MOST_SEARCHED))
    matches = [np.sum(table.holds(table.column(at)) & is_node) for at in columns]
    if max(matches) < len(arcs.names) and is_node[table.codes].all() and wanted is None:
        if len({*table.codes}) == len(table.codes):  # SNAP lists a group's members on each line
            rows, _, codes = table.cells()
            return {words[code]: str(row + 1) for row, code in zip(rows, codes, strict=True)}
        if table.is_ragged:
            raise table.question("these look like groups that overlap", "Give each node one label.")

    best = [at for at in columns if matches[at] == max(matches)]
    top = _count_headings(table, is_node[table.column(best[0])], wanted)
    body = table[top:]
    heading = table[top - 1 :].head[0] if top else commented_heading(body)
    if top and len(heading) == body.widths.min(initial=99) - 1 and body.is_distinct(0):
        heading = ["", *heading]  # R gives its row names no heading
    # Row numbers can match numbered nodes too, and give way.
    row_numbers = ("", "unnamed_0", "index", "idx", "row")
    key = min(best, key=lambda at: plain_name("".join(heading[at : at + 1])) in row_numbers)
    column = _label_column(body, heading, key, wanted)
    if top and not any(place_of(x, heading) is not None for x in (*NAMES, "node", *GROUPS)):
        arcs.notes.append(f"Took {', '.join(heading[:5])!r} for the header of {table.path.name}.")
    if body.width > 2:
        name = "".join(heading[column : column + 1]) or column + 1
        arcs.notes.append(f"The labels are the column {name!r} of {table.path.name}.")
    if (
        table.separator == " "
        and wanted is None
        and body.width > (width := len(heading) or column + 1) > key
    ):
        raise body.fault(
            np.argmax(body.widths > width),
            "a node can have one label. Quote one with a space, or name a column as FILE:2.",
        )
    labels: Labels = {}
    for row, (node, code) in enumerate(zip(body.column(key), body.column(column), strict=True)):
        name, label = words[node], words[code] or None
        if labels.setdefault(name, label) != label and name in known:
            raise body.fault(row, f"{name!r} already has the label {labels[name]!r}. Give it one.")
    return labels


def _count_headings(table: Table, is_node: NDArray[np.bool_], wanted: str | None) -> int:
    """A row above the first known node is a node with no edge if its label recurs below."""
    first = int(is_node.argmax())
    for at, row in enumerate(table.head[:first]):
        if any(name and place_of(name, row) is not None for name in (wanted, *GROUPS)):
            return at + 1
    if first and table.head[0] == [*map(str, range(table.width))]:  # as pandas names columns
        return 1
    below = table.holds(table[first:].codes)
    while first and table.widths[first - 1] > 1 and below[table[first - 1 : first].codes].any():
        first -= 1
    return first


def _label_column(body: Table, heading: list[str], key: int, wanted: str | None) -> int:
    names = [*heading, *[""] * (body.width - len(heading))]
    for name in GROUPS if wanted is None else [wanted]:
        if (at := place_of(name, heading)) is not None:
            return at
    if wanted and wanted.isdecimal() and 1 <= int(wanted) <= body.width:
        return int(wanted) - 1
    others = [
        at for at in range(body.width) if at != key and (names[at] or not heading or at > key)
    ]
    if wanted is None and others:
        is_plain = others[0] == key + 1 and (
            not (IDENTIFIERS.fullmatch(plain_name(names[key + 1])) or body.is_distinct(key + 1))
            if heading
            else body.width <= MOST_UNNAMED_COLUMNS
        )
        if len(others) == 1 or is_plain:
            return others[0]
    listed = [names[at] or str(at + 1) for at in others] or ["2"]
    cause = f"there is no column {wanted!r}" if wanted else "several columns could hold the labels"
    option = f"--labels {shlex.quote(str(body.path))}:COLUMN"
    remedy = f"Give {option}, with one of: {', '.join(listed[:MOST_SEARCHED])}."
    raise body.question(cause, remedy, heading)
