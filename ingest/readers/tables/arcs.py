"""From a table to its arcs: find the layout, check it, and read."""

from ingest.arcs import Arcs
from ingest.readers.matrices import matrix_arcs
from ingest.readers.options import Options
from ingest.readers.tables import doubts
from ingest.readers.tables.cells import Table
from ingest.readers.tables.doubts import shape, ties
from ingest.readers.tables.heading import named_ends
from ingest.readers.tables.layout import Layout, layout_of, matrix_layout
from ingest.readers.tables.lists import edge_arcs, neighbour_arcs
from ingest.readers.tables.text import without_comments
from store.errors import InputError
from store.words import counted


def table_arcs(whole: Table, options: Options) -> Arcs:
    if not len(table := without_comments(whole)):
        raise InputError(
            f"{whole.path} has only comments. Rename any node that starts with # or %."
        )
    layout = layout_of(table, options)
    if not len(layout.body):
        raise InputError(f"{whole.path} has a header and no edge. Check that it is the right file.")
    is_open = layout.kind == "edges" and not (options.layout or named_ends(layout.heading))
    if is_open and options.two_mode and shape.is_plainly_incidence(layout):
        layout = matrix_layout("incidence", table[layout.titles :], options, layout.titles)
    arcs = _read(layout, options)
    arcs.notes.insert(0, str(layout))
    if marked := len(whole) - len(table):
        arcs.notes.append(f"Took {counted(marked, 'line')} with # or % first for comments.")
    return arcs


def _read(layout: Layout, options: Options) -> Arcs:
    if grid := layout.grid:
        square = layout.kind == "matrix"
        names = (grid.nodes, grid.nodes) if square else (grid.rows, grid.columns)
        return matrix_arcs(grid.body.path, grid.checked(square), options, *names)
    doubts.check(layout, options)
    if layout.kind == "neighbours":
        return neighbour_arcs(layout.body, options)
    ties.check(layout, arcs := edge_arcs(layout, options), options)
    return arcs
