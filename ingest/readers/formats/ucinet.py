"""UCINET's DL: a full or half matrix, an edge list or a node list, of one mode or two."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from ingest.arcs import Arcs
from ingest.readers.matrices import matrix_arcs
from ingest.readers.names import numbered, require_size
from ingest.readers.options import Options
from ingest.readers.source import Source
from ingest.readers.tables.cells import as_weights, is_number

_SECTION = re.compile(r"\b((?:(?:row|col|column|level|matrix) +)?labels|data) *:", re.I)
_FORMS = r"\b(fullmatrix|upperhalf|lowerhalf|(?:edge|node)list[12]|fm|uh|lh|[en]l[12])\b"
_SHORT = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf"}
_SHORT |= {
    f"{kind[0]}l{modes}": f"{kind}list{modes}" for kind in ("edge", "node") for modes in "12"
}


def read_dl(source: Source, options: Options) -> Arcs:
    top, *rest = _SECTION.split(source.text())
    sections = {name.lower()[:3]: text for name, text in zip(rest[::2], rest[1::2], strict=True)}
    # Keywords may stand between the lists of labels too.
    settings = " ".join([top, *(text for name, text in sections.items() if name != "dat")]).lower()
    sizes = {key: int(x) for key, x in re.findall(r"\b(n[rcm]?)[\s=]+(\d+)", top.lower())}
    height, width = sizes.get("nr", sizes.get("n", 0)), sizes.get("nc", sizes.get("n", 0))
    if not (height and width and "dat" in sections):
        raise source.malformed("UCINET DL", "it needs N, or NR and NC, and then DATA:")
    require_size(source.path, height + width)
    named = re.findall(_FORMS, top.lower()) + re.findall(rf"format[\s=]+{_FORMS}", settings)
    form = (named or ["fullmatrix"])[0]
    form = _SHORT.get(form, form)
    if "format" in top.lower() and not re.search(_FORMS, top.lower()):
        raise source.malformed("UCINET DL", f"its format is none of {', '.join(_SHORT.values())}")
    rows = _cells(sections.get("row", sections.get("lab", "")))[:height]
    columns = _cells(sections.get("col", sections.get("lab", "")))[:width]
    two_mode = height != width or form.endswith("2") or ("nr" in sizes and rows != columns)
    columns = columns if two_mode else (rows := rows or columns)
    levels = _cells(sections.get("lev", sections.get("mat", "")))
    count = min(sizes.get("nm", 1), len(sections["dat"]))
    names = levels[:count] if len({*levels}) >= count else [*map(str, range(1, count + 1))]
    level = source.choose("matrix", {name: at for at, name in enumerate(names)})
    embedded = [
        bool(re.search(rf"(?<!{x} )labels\s+embedded", settings)) for x in ("(?:col|umn)", "row")
    ]
    matrix: Any
    try:
        if "list" in form:
            lines = sections["dat"].split("!")[level].split("\n")
            matrix = _listed([*map(_cells, lines)], form, (height, width), rows, columns, embedded)
        else:
            diagonal = not re.search(r"diagonal[\s=]+absent", settings)
            cells = _cells(sections["dat"].replace("!", " "))
            cells = cells[level * len(cells) // count : (level + 1) * len(cells) // count]
            matrix = _full(cells, form, diagonal, (height, width), rows, columns, embedded)
    except (ValueError, IndexError) as error:
        raise source.malformed("UCINET DL", error) from None
    for labels, size in ((rows, height), (columns, width)):
        labels += numbered(source.path, size, 1)[len(labels) :]
    return matrix_arcs(source.path, matrix, replace(options, two_mode=two_mode), rows, columns)


def _cells(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^\s,]+)', text)]


def _listed(
    lines: list[list[str]],
    form: str,
    shape: tuple[int, int],
    rows: list[str],
    columns: list[str],
    embedded: list[bool],
) -> sparse.coo_array:
    """Labels that are met in the data are added to `rows` and `columns`."""
    places = [{name: at for at, name in enumerate(rows)}]
    places.append(places[0] if rows is columns else {name: at for at, name in enumerate(columns)})

    def place(cell: str, side: int) -> int:
        if embedded[side]:
            at = places[side].setdefault(cell, len(places[side]))
        else:
            at = int(cell) - 1 if cell.isdecimal() else -1
        if not 0 <= at < shape[side]:
            raise ValueError(f"{cell!r} is not one of its {shape[side]} nodes")
        return at

    sources, targets, weights = [], [], []
    for first, *others in filter(None, lines):
        source = place(first, 0)
        for other in others[:1] if "edge" in form else others:
            sources.append(source)
            targets.append(place(other, 1))
            # A word in the third place names a relation.
            weights.append(next(filter(is_number, others[1:] if "edge" in form else []), "1"))
    rows[:], columns[:] = places
    return sparse.coo_array((_numbers(weights), (sources, targets)), shape)


def _full(
    cells: list[str],
    form: str,
    diagonal: bool,
    shape: tuple[int, int],
    rows: list[str],
    columns: list[str],
    embedded: list[bool],
) -> np.ndarray:
    if shape[0] * (shape[1] - 1) > 2 * len(cells):
        raise ValueError(f"its {len(cells):,} entries do not fill {shape[0]} rows")
    i, j = np.indices(shape)
    given = {"upperhalf": j >= i, "lowerhalf": j <= i}.get(form, i >= 0) & (diagonal | (i != j))
    if embedded[1]:
        columns[:], cells = cells[: shape[1]], cells[shape[1] :]
    if len(cells) != given.sum() + embedded[0] * shape[0]:
        raise ValueError(f"its {len(cells):,} entries do not match its {shape[0]} rows")
    if embedded[0]:
        starts = np.cumsum([0, *given.sum(axis=1)[:-1] + 1])
        rows[:], cells = [cells[at] for at in starts], np.delete(cells, starts).tolist()
    matrix = np.zeros(shape)
    matrix[given] = _numbers(cells)
    return matrix


def _numbers(cells: list[str]) -> np.ndarray:
    return as_weights(pl.Series(cells, dtype=pl.String))
