"""Tell a file's format, and hand it to its reader. A file of no other format is a table."""

import codecs
import re
from collections.abc import Callable
from typing import NamedTuple

from ingest.arcs import Arcs
from ingest.readers.formats import arrays, markup, numbered, records, ucinet
from ingest.readers.options import Options
from ingest.readers.source import Source
from ingest.readers.tables.arcs import table_arcs
from ingest.readers.tables.files import read_table
from ingest.readers.tables.lists import neighbour_arcs
from ingest.readers.tables.text import without_comments
from store.errors import InputError


class Format(NamedTuple):
    name: str
    read: Callable[[Source, Options], Arcs]
    start: bytes  # a pattern for how such a file begins
    endings: tuple[str, ...] = ()


def _after_comments(marks: bytes, start: bytes) -> bytes:
    return rb"\s*+(?:(?:[#%%]|%b)[^\r\n]*+\s*+)*+%b" % (marks, start)


_XML = rb"\s*+(?:<[?!](?s:.*?)>\s*+)*?<(?:\w+:)?"
_GML = _after_comments(rb'(?!graph\b)\w+\s+["\d]', rb"graph\s*\[")
_PAJEK = _after_comments(rb"/\*", rb"\*(?:vertices|network|partition|vector)\b")
_DIMACS = _after_comments(rb"c\b", rb"p +[a-z]+ +\d+ +\d+\s+[acen]\s")
_DOT = _after_comments(rb"//", rb"(?:strict +)?(?:di)?graph\b[^\n,;]*\s*\{(?!['}])")
ARRAYS = [
    Format("NumPy", arrays.read_npy, rb"\x93NUMPY"),
    Format("NumPy", arrays.read_npz, rb"PK\x03\x04(?s:.){26}[^\0]{1,200}?\.npy"),
    Format("MATLAB", arrays.read_mat, rb"MATLAB \d\.\d MAT-file"),
    Format("Matrix Market", arrays.read_matrix_market, rb"\W*MatrixMarket"),
]
GRAPHS = [
    Format("GEXF", markup.read_gexf, _XML + rb"gexf\b", (".gexf",)),
    Format("GraphML", markup.read_graphml, _XML + rb"graphml\b", (".graphml", ".xml")),
    Format("GML", records.read_gml, _GML, (".gml",)),
    Format("Pajek", records.read_pajek, _PAJEK, (".net", ".paj")),
    Format("JSON", records.read_node_link, rb'\s*(?:\{\s*"[^"]*"\s*:|\[\s*[\[{])'),
    Format("UCINET DL", ucinet.read_dl, rb"\s*dl[\s,]+(?:n[rcm]?[\s=]+\d|format\b)"),
    Format("DIMACS", numbered.read_dimacs, _DIMACS, (".col", ".clq", ".gr")),
]
_EXPORT = "Export the network as an edge list or GraphML"
UNREAD = {  # what each is, and the remedy
    _DOT: ("Graphviz's DOT", "Convert it to GML, as gv2gml does"),
    rb"\s*<(?:\?xml|!doctype|html)": ("a web page or another kind of XML", _EXPORT),
    rb"\x89HDF": ("HDF5", _EXPORT),
    rb"\x80[\x02-\x05]": ("a Python pickle", _EXPORT),
    rb"RD[AX]\d\n|X\n\0\0": ("R's own data", _EXPORT),
    rb"\xe2\x9b\xbe gt": ("graph-tool's own data", _EXPORT),
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": ("packed with zstd, 7z or RAR", "Unpack it first"),
}


def read_arcs(source: Source, options: Options) -> Arcs:
    """The content decides. An ending picks among formats that have no mark of their own."""
    ending, top = source.ending, source.data[:2048].removeprefix(codecs.BOM_UTF8)
    for each in (*ARRAYS, *GRAPHS):
        # A long preamble is searched only where the ending promises what follows it.
        text = source.data.removeprefix(codecs.BOM_UTF8) if ending in each.endings else top
        if re.match(each.start, text, re.I):
            if each in GRAPHS:
                options.refuse(each.name, "columns", "layout", "separator", "two_mode")
            arcs = each.read(source, options)
            source.require_no_part()
            arcs.notes.insert(0, f"Format: {each.name}.")
            return arcs
    for start, (kind, remedy) in UNREAD.items():
        if re.match(start, top, re.I):
            raise InputError(f"{source.path} is {kind}, which cannot be read here. {remedy}.")
    return _read_text(source, options)


def _read_text(source: Source, options: Options) -> Arcs:
    ending = None if options.layout else source.ending
    if ending in (".g6", ".s6") and (arcs := numbered.read_graph6(source, options)):
        return arcs
    if ending == ".mat" and b"\0" in source.data[:20]:  # its oldest version has no mark
        return arrays.read_mat(source, options)
    if ending == ".lgl" and source.data.startswith(b"#"):
        return records.read_lgl(source, options)
    if ending == ".tgf" and (arcs := records.read_tgf(source, options)):
        return arcs
    tabs = "\t" if ending == ".sif" and b"\t" in source.data else None
    table = read_table(source, options.separator or tabs)
    source.data = b""  # a large file's text is not needed again
    if not options.layout and (arcs := numbered.read_metis(table, options, ending)):
        return arcs
    if ending == ".adjlist" or (ending == ".sif" and 2 not in table.widths):
        body = without_comments(table)[bool(options.header) :]
        arcs = neighbour_arcs(body, options, first=2 if ending == ".sif" else 1)
        arcs.notes.insert(0, f"Format: {'SIF' if ending == '.sif' else 'adjacency list'}.")
        return arcs
    return table_arcs(table, options)
