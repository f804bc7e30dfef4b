"""The arcs of an edge list, or of a list of neighbours."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow.compute as pc
from numpy.typing import NDArray

from ingest.arcs import Arcs
from ingest.readers.names import in_order, two_sides
from ingest.readers.options import Options
from ingest.readers.tables.cells import Codes, Table, as_weights
from ingest.readers.tables.layout import KONECT, Layout
from store.errors import InputError

_PIECE = re.compile(r"\{('.*)?\}?|\}|->|:?--+:?|\d+(,\d{1,2})+,\d+")  # of another format's syntax
_SUSPECT = re.compile(r"[(\[{},]|-[->]")
_DECLARED = re.compile(r"#\s*Nodes:\s*\d+\s+Edges:\s*(\d+)|%\s*(\d+)\s+\d+\s+\d+\s*$")


def edge_arcs(layout: Layout, options: Options) -> Arcs:
    body = layout.body
    sources, targets = (body.column(at) for at in layout.ends)
    if not (sources.all() and targets.all()):
        row = np.argmin(np.minimum(sources, targets))
        remedy = "Give --separator, or --layout neighbours if a node may stand alone."
        if row == len(body) - 1 > 0:
            remedy = "Complete or remove this last row, or give --layout neighbours."
        raise body.question(
            f"on line {body.lines[row]}, an edge lacks a node", remedy, layout.heading
        )
    if layout.heading and body.width > len(layout.heading) and not _is_loose(layout, options):
        raise body.fault(
            np.argmax(body.widths > len(layout.heading)),
            "this row has more cells than the header. Quote any name that holds the separator.",
        )
    _require_declared_length(body)
    konect = next(filter(None, map(KONECT.match, body.comments)), None)
    is_bipartite = bool(konect and konect[1] == "bip")
    arcs = _arcs(body, sources, targets, options.two_mode or is_bipartite, is_bipartite)
    arcs.lines, arcs.columns = body.lines, [*map(layout.name, layout.others())]
    if layout.weight is not None:
        arcs.weights = _weights(body, layout.weight, 1 if options.threshold is None else 0)
    if konect and konect[2] == "dynamic" and arcs.weights is not None:
        return _at_the_end(arcs, directed=konect[1] == "asym")
    return arcs


def neighbour_arcs(body: Table, options: Options, first: int = 1) -> Arcs:
    """Each row is a node, with its neighbours from the column `first` on."""
    options.refuse("a list of neighbours", "weight")
    if not (heads := body.column(0)).all():
        raise body.fault(
            heads.argmin(), "this row starts with no node. Name it, or remove the row."
        )
    if len(body) and body.head[0][0].endswith(":"):  # as in `1: 2 3`
        coded = pc.utf8_rtrim(body.words, ":").dictionary_encode()
        body = replace(body, words=coded.dictionary, codes=np.asarray(coded.indices)[body.codes])
        body, heads = body.tidied(), body.column(0)
    rows, places, codes = body.cells()
    listed = (places >= first) & ~np.asarray(pc.equal(body.words, "NA"))[codes]
    listed |= (places >= first) & body.holds(heads)[codes]  # NA is padding, unless it heads a row
    return _arcs(body, heads[rows[listed]], codes[listed], options.two_mode, False, heads)


def _arcs(
    body: Table, sources: Codes, targets: Codes, two_mode: bool, marked: bool, *alone: Codes
) -> Arcs:
    notes: list[str] = []

    def nodes(*columns: Codes) -> tuple[list[str], Codes]:
        used = np.flatnonzero(np.logical_or.reduce([*map(body.holds, columns)]))
        names, places = in_order(body.words.take(used), notes)
        _require_whole(body, names)
        numbers = np.zeros(len(body.words), np.int32)
        numbers[used] = places
        return names, numbers

    if not two_mode:
        names, numbers = nodes(sources, targets, *alone)
        return Arcs(names, numbers[sources], numbers[targets], notes=notes, ordered=False)
    (left, of_left), (right, of_right) = nodes(sources, *alone), nodes(targets)
    notes.append("The network is two-mode, so an edge's two ends are different kinds of node.")
    ends = of_left[sources], of_right[targets] + len(left)
    return Arcs(two_sides(left, right, marked), *ends, notes=notes, ordered=False)


def _require_whole(body: Table, names: list[str]) -> None:
    """Pieces of names show that the rows were parted at the wrong places."""
    text = "\0".join(names)
    if "\n" in text:
        broken = next(name for name in names if "\n" in name)
        raise InputError(f"{body.path}: a quote is not closed in {broken[:40]!r}. Close it.")
    if not _SUSPECT.search(text):
        return
    unclosed = (any(x.count(a) != x.count(b) for a, b in ("()", "[]")) or ") (" in x for x in names)
    if 2 * sum(unclosed) > len(names):
        raise body.question(
            "the names hold the separator, as tuples such as (0, 1) do",
            "Save the file with tabs between its columns and no brackets around them.",
        )
    if piece := next(filter(_PIECE.fullmatch, names), None):
        raise body.question(
            f"{piece!r} would be a node",
            "Remove it, or say which columns hold the nodes with --columns. A list of neighbours "
            "needs one separator throughout, and no attributes.",
        )


def _is_loose(layout: Layout, options: Options) -> bool:
    """Whether the header need not cover the row: it is a count, or the columns were given."""
    return layout.heading[0].isdecimal() or (bool(options.columns) and not layout.body.is_ragged)


def _weights(body: Table, at: int, missing: float) -> NDArray[np.float64] | None:
    cells = body.text(body.column(at))
    if cells.str.starts_with("{").any():  # networkx writes each edge's attributes as a dict
        rest = pl.DataFrame({str(x): body.text(body.column(x)) for x in range(at, body.width)})
        joined = rest.select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()
        cells = joined.str.extract(r"'weight':\s*(?:np\.\w+\()?([^,})]+)")
        if not cells.count():
            return None
    return as_weights(cells.fill_null(str(missing)))


def _at_the_end(arcs: Arcs, directed: bool) -> Arcs:
    """In KONECT's dynamic networks, +1 adds an edge and -1 takes it away."""
    assert arcs.weights is not None
    ends = np.column_stack([arcs.sources, arcs.targets])
    pairs, pair = np.unique(ends if directed else np.sort(ends), axis=0, return_inverse=True)
    sources, targets = pairs[np.bincount(pair.ravel(), arcs.weights) > 0].T
    notes = [*arcs.notes, "The network changes with time, and is read as it stands at the end."]
    return Arcs(arcs.names, sources, targets, notes=notes, ordered=False)


def _require_declared_length(body: Table) -> None:
    """SNAP and KONECT say how many edges there are. SNAP may count each in both directions."""
    for found in filter(None, map(_DECLARED.match, body.comments)):
        if len(body) < (declared := int(found[1] or found[2])) != 2 * len(body):
            raise InputError(
                f"{body.path} declares {declared:,} edges and has {len(body):,}. If it was cut "
                f"short, fetch it again; if not, remove the line {found.string.strip()!r}."
            )
