"""Formats other than tables, and archives."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from ingest.readers import source
from store import InputError

PATH = {"a b": 2, "b c": 3}
LIST = b"a b 2\nb c 3\n"
GRAPH_TOOL = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="name" attr.type="string"/>
<key id="p" for="node" attr.name="_pos" attr.type="vector_float"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>3</default></key>
<graph id="G"><node id="n0"><data key="n">a</data><data key="p">0x1p+0, 0x1p+1</data></node>
<node id="n1"><data key="n">b</data></node><node id="n2"><data key="n">c</data></node>
<edge source="n0" target="n1"><data key="w">0x1p+1</data></edge><edge source="n1" target="n2"/>
</graph></graphml>"""
VERTICES = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:bz2") as archive:
        for name, data in files.items():
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


FORMS = {
    "bz2": bz2.compress(LIST),
    "xz": lzma.compress(LIST),
    "zip from a Mac": zipped({"n/list.txt": LIST, "__MACOSX/n/._list.txt": b"\0", "README": b"Hi"}),
    "KONECT's tar": tarred({"x/meta.x": b"name: x", "x/out.x": LIST, "x/README.x": b"Hi"}),
    "graph-tool": GRAPH_TOOL,
    "Pajek with a gap": f"{VERTICES}\n*Arcs\n1 2 2\n\n*Edges\n2 3 3\n",
    "Pajek's matrices": f"{VERTICES}*Matrix :1\n0 2 0\n0 0 0\n0 0 0\n"
    "*Matrix :2\n0 0 0\n0 0 3\n0 0 0\n",
    "Pajek with times": f"{VERTICES}*Edges\n1 2 2 [1-3]\n2 3 3 [2,5-*]\n",
    "GraphML with two types": "".join(
        nx.generate_graphml(nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 3.0})]))
    ),
    "D3": '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}], "links": '
    '[{"source": 0, "target": 1, "value": 2}, {"source": 1, "target": 2, "value": 3}]}',
    "DL as UCINET writes it": "DL\nN=3\nFORMAT = FULLMATRIX DIAGONAL PRESENT\n"
    'ROW LABELS:\n"a"\n"b"\n"c"\nCOLUMN LABELS:\n"a"\n"b"\n"c"\nDATA:\n0 2 0\n2 0 3\n0 3 0\n',
    "DL, half": "dl n=3 format=lowerhalf diagonal absent\nlabels:\na,b,c\ndata:\n2\n0 3\n",
    "DL, embedded": "dl n=3\nlabels embedded\ndata:\na b c\na 0 2 0\nb 2 0 3\nc 0 3 0\n",
    "DL, listed": "DL n=3 format=edgelist1\nlabels embedded:\ndata:\na b 2\nb c 3\n",
    "DL, two-mode": "dl nr=2, nc=1\nrow labels:\na c\ncolumn labels:\nb\ndata:\n2\n3\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_one_graph(read, edges, form):
    assert edges(read(FORMS[form], weighted=True)) == PATH


@pytest.mark.parametrize(
    "name", ["net.gml", "net.net", "net.graph", "net.mtx", "net.json", "net.gz"]
)
def test_the_content_overrules_the_ending(read, edges, name):
    assert edges(read(LIST, name, weighted=True)) == PATH


@pytest.mark.parametrize(
    "content",
    [
        zipped({"one": b"x y\ny z\n", "two": LIST}),
        f"*Network one\n{VERTICES}*Edges\n1 3\n*Network two\n{VERTICES}*Edges\n1 2 2\n2 3 3\n",
        "dl n=3 nm=2 format=el1 labels embedded\nmatrix labels:\none two\n"
        "data:\na c\n!\na b 2\nb c 3",
    ],
    ids=["zip", "Pajek", "DL"],
)
def test_one_of_several_networks_must_be_named(read, edges, content):
    with pytest.raises(InputError, match=r"'one', 'two'. Name one, as in \S+net.txt/one"):
        read(content)
    assert edges(read(content, part="two", weighted=True)) == PATH


def test_a_missing_weight_in_pajek_is_one(read, edges):
    content = f"{VERTICES}*Arcs\n1 2\n2 3 5\n*Edgeslist\n3 1\n"
    assert edges(read(content, weighted=True)) == {"a b": 1, "b c": 5, "a c": 1}


def test_a_workbooks_numbers_keep_their_digits(read, edges):
    frame = pd.DataFrame({"from": ["007", "7"], "to": ["7", "x"], "weight": [1.4e-12, 2]})
    frame.to_excel(buffer := io.BytesIO(), index=False)
    assert edges(read(buffer.getvalue(), weighted=True)) == {"007 7": 1.4e-12, "7 x": 2}


def test_a_projects_partition_is_an_attribute(read):
    content = f"*Network x\n{VERTICES}*Edges\n1 2\n2 3\n\n*Partition side\n*Vertices 3\n1\n1\n2\n"
    assert read(content, labels="side").labels.tolist() == [*"112"]


def test_any_attribute_can_be_the_weight(read, edges):
    content = GRAPH_TOOL.replace('"weight"', '"calls"')
    assert edges(read(content, weight="calls")) == PATH
    with pytest.raises(InputError, match="--weight one of: calls"):
        read(content, weighted=True)


def test_an_empty_line_of_metis_is_a_node(read, edges):
    graph = read("% top\n5 2\n3\n\n% a comment\n1 4\n3\n\n", "net.graph")
    assert (graph.n, edges(graph)) == (5, {"1 3": 1, "3 4": 1})


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"net": data})])
def test_the_unpacked_size_is_limited(read, monkeypatch, pack):
    monkeypatch.setattr(source, "MOST_BYTES", 1000)
    assert read(pack(LIST * 80)).edges == 2
    with pytest.raises(InputError, match="more than the limit"):
        read(pack(LIST * 90))


def test_a_damaged_file_is_read_or_refused_but_never_crashes(read):
    rng = np.random.default_rng(0)
    files = {x.name: x.read_bytes() for x in sorted(Path(__file__).parent.glob("inputs/hard/*"))}
    files |= {
        f"{at}": x.encode() if isinstance(x, str) else x for at, x in enumerate(FORMS.values())
    }
    for name, data in files.items():
        for at in rng.integers(len(data), size=1 if name.endswith(".mat") else 4):
            for damaged in (data[:at], data[:at] + rng.bytes(1) + data[at + 1 :]):
                with suppress(InputError):
                    assert read(damaged, name).edges > 0


def test_a_matlab_file_that_crashes_its_reader_is_refused(read):
    data = bytearray((Path(__file__).parent / "inputs/hard/matrix.mat").read_bytes())
    data[177] = 0xFF  # in the type of the entries
    with pytest.raises(InputError, match="not valid MATLAB data"):
        read(bytes(data))
