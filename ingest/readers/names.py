"""Nodes' names: one spelling each, in an order that does not depend on the rows'."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ingest.arcs import as_text
from ingest.readers.tables.cells import MISSING
from store.errors import InputError
from store.words import counted

MOST_NODES = 10**8
MOST_SHOWN = 3
# As pandas, NumPy and R write a whole number that they hold as a float.
_FLOAT = re.compile(r"-?(0|[1-9]\d*)\.0+|-?\d(\.\d+)?[eE]\+\d\d")


def spelling(name: str) -> str:
    """What a table's cell means as a name: `2.0` is `2`, but `007` is not `7`."""
    name = as_text(name) or name
    if _FLOAT.fullmatch(name) and (value := Decimal(name)) == int(value):
        return str(int(value))
    return name


def in_order(words: pa.Array, notes: list[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The names that some distinct words spell, and each word's place among them."""
    given = words.to_pylist()
    text, spelt = "\n".join(given), np.arange(len(given))
    if not text.isascii() or ".0" in text or "+" in text:
        coded = pa.array([*map(spelling, given)]).dictionary_encode()
        words, spelt = coded.dictionary, np.asarray(coded.indices)
        if twice := len(given) - len(words):
            one, two = np.flatnonzero(spelt == np.bincount(spelt).argmax())[:2]
            example = f"{given[one]!r} and {given[two]!r}"
            notes.append(f"Merged {counted(twice, 'second spelling')} of a name, as {example}.")
        given = words.to_pylist()
    order = np.asarray(pc.sort_indices(words))
    if "".join(given).isdecimal():  # whole numbers go by value
        order = order[np.argsort(np.asarray(pc.binary_length(words))[order], kind="stable")]
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return [given[at] for at in order.tolist()], places[spelt]


def numbered(path: Path, count: int, first: int) -> list[str]:
    require_size(path, count)
    return [*map(str, range(first, first + count))]


def require_size(path: Path, count: int) -> None:
    if count > MOST_NODES:
        raise InputError(f"{path} declares {count:,} nodes, and the limit is {MOST_NODES:,}.")


def two_sides(left: Sequence[str], right: Sequence[str], marked: bool = False) -> list[str]:
    """The names of both sides, marked if that is needed to tell them apart."""
    if marked or not {*left}.isdisjoint(right):
        return [*(f"left {name}" for name in left), *(f"right {name}" for name in right)]
    return [*left, *right]


def remarks(names: Sequence[str]) -> list[str]:
    """On names that may not be the nodes that they are taken for."""
    said, text = [], "\n".join(["", *names, ""])
    if missing := [name for name in MISSING if f"\n{name}\n" in text]:
        listed = " and ".join(map(repr, missing))
        said.append(f"Took {listed} for a node's name. If it marks a missing one, remove its rows.")
    if (lower := text.lower()) != text and len({*lower.split("\n")}) <= len(names):
        alike = defaultdict(list)
        for name in names:
            alike[name.lower()].append(name)
        if sets := [" and ".join(map(repr, each)) for each in alike.values() if len(each) > 1]:
            more = f", and {len(sets) - MOST_SHOWN:,} more" if len(sets) > MOST_SHOWN else ""
            listed = "; ".join(sets[:MOST_SHOWN]) + more
            said.append(f"Names that differ only in case are different nodes: {listed}.")
    return said
