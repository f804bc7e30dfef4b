import gzip
import io
import json

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
import scipy.io
from scipy import sparse

import compute
from ingest import read_network
from store import InputError

EDGES = {("ann", "bob"): 1.5, ("bob", "cy"): 2, ("ann", "cy"): 3, ("cy", "di"): 1, ("di", "ed"): 4}
CSV = "source,target,weight\n" + "".join(f"{i},{j},{w}\n" for (i, j), w in EDGES.items())
BARE = CSV.partition("\n")[2]
MATRIX = """\
,ann,bob,cy,di,ed
ann,0,1.5,3,0,0
bob,1.5,0,2,0,0
cy,3,2,0,1,0
di,0,0,1,0,4
ed,0,0,0,4,0
"""
GRAPH = nx.Graph([(*pair, {"weight": float(weight)}) for pair, weight in EDGES.items()])
nx.set_node_attributes(GRAPH, dict(zip(GRAPH, [0, 0, 0, 1, 1], strict=True)), "side")
WEIGHTS = nx.to_numpy_array(GRAPH)


def written(write, *arguments):
    write(*arguments, buffer := io.BytesIO())
    return buffer.getvalue()


TABLES = {
    "csv": CSV,
    "no header": BARE,
    "spaces": BARE.replace(",", " "),
    "padded": "".join(f"  {line.replace(',', '   ')} \n" for line in BARE.splitlines()),
    "tabs and one space": BARE.replace(",", "\t").replace("di\ted\t", "di ed "),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "space after commas": CSV.replace(",", ", "),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CSV.splitlines()),
    "windows": "\ufeff" + CSV.replace("\n", "\r\n").rstrip(),
    "old mac": CSV.replace("\n", "\r"),
    "capitals": "Source,Target,WEIGHT\n" + BARE,
    "title and empty rows": "Who knows whom,,\n,,\n" + CSV.replace("\ncy", "\n,,\n\ncy"),
    "title with a comma": "Friends, 2020\n\n" + CSV,
    "title over spaces": "My own little network\n" + BARE.replace(",", " "),
    "comments": '# a 5" disk\n%sym\n'
    + BARE.replace(",", " ").replace("\ncy", " # so\n#ann ed 1\ncy"),
    "other order": pl.read_csv(CSV.encode()).select("weight", "target", "source").write_csv(),
    "row numbers": pl.read_csv(CSV.encode()).with_row_index("").write_csv(),
    "own headings": "person,friend,years\n" + BARE,
    "both ways": CSV + "".join(f"{j},{i},{w}\n" for (i, j), w in EDGES.items()),
    "split weight and a loop": CSV.replace("di,ed,4", "di,ed,1\ned,di,3\ned,ed,9"),
    "networkx": "\n".join(nx.generate_edgelist(GRAPH)),
    "parquet": written(pl.read_csv(CSV.encode()).write_parquet),
    "workbook": written(pl.read_csv(CSV.encode()).to_pandas().to_excel),
    "matrix in a workbook": written(nx.to_pandas_adjacency(GRAPH).to_excel),
    "node-link": json.dumps(nx.node_link_data(GRAPH)),
    "header twice": CSV.replace("cy,di", "source,target,weight\ncy,di"),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "matrix": MATRIX,
    "matrix with a title and blanks": "Ties\n" + MATRIX.replace(",0", ",").replace(",", ";"),
    "matrix with no corner": MATRIX[1:].replace(",", " "),
    "matrix with capitals": MATRIX.replace(",ann,bob", "Name,ANN,Bob"),
    "matrix from R": MATRIX.replace(",ann,bob,cy,di,ed", ",V1,V2,V3,V4,V5"),
    "matrix from pandas": written(nx.to_pandas_adjacency(GRAPH).to_parquet),
    "edge ids": pl.read_csv(CSV.encode(), new_columns=["u", "v", "weight"])
    .with_row_index("edge_id")
    .write_csv(),
    "commented header": "# "
    + pl.read_csv(CSV.encode()).select("weight", "source", "target").write_csv(),
    "zero weights": CSV + "ann,ed,0\n",
    "gml": written(nx.write_gml, GRAPH),
    "graphml": written(nx.write_graphml, GRAPH),
    "gexf": written(nx.write_gexf, GRAPH),
    "pajek": written(nx.write_pajek, nx.Graph(GRAPH.edges(data=True))),
}
NAMELESS = {
    "bare matrix": "\n".join(" ".join(map(str, row)) for row in WEIGHTS),
    "npz": written(lambda file: sparse.save_npz(file, sparse.csr_array(WEIGHTS))),
    "npy": written(lambda file: np.save(file, WEIGHTS)),
    "dense npz": written(lambda file: np.savez(file, A=WEIGHTS, xy=WEIGHTS[:, :2])),
    "mat": written(lambda file: scipy.io.savemat(file, {"P": {"A": sparse.csc_array(WEIGHTS)}})),
    "edges in npy": written(
        lambda file: np.save(file, np.c_[np.argwhere(WEIGHTS), WEIGHTS[WEIGHTS > 0]])
    ),
    "metis": "5 5 1\n2 1.5 3 3\n1 1.5 3 2\n% cy\n1 3 2 2 4 1\n3 1 5 4\n4 4\n",
    "dimacs": "c ties\np sp 5 5\na 1 2 1.5\na 2 3 2\na 1 3 3\na 3 4 1\na 4 5 4\n",
    "mtx": written(lambda file: scipy.io.mmwrite(file, sparse.coo_array(WEIGHTS)))[1:],
}


@pytest.mark.parametrize("form", TABLES | NAMELESS)
def test_every_form_gives_the_one_graph(read, form):
    content = (TABLES | NAMELESS)[form]
    packed = gzip.compress(content.encode() if isinstance(content, str) else content)
    weighted, simple = read(content, weighted=True), read(packed, "net.txt.GZ")
    assert (weighted.adjacency.toarray() == WEIGHTS).all()
    assert (simple.adjacency.toarray() == (WEIGHTS > 0)).all()
    assert "weights, which are not used" in " ".join(simple.notes)
    assert form in NAMELESS or simple.names.tolist() == [*GRAPH]


def test_the_notes_say_what_the_convention_did(read):
    assert read("1 2\n2 1\n2 3\n4 4\n").notes == (
        "Read net.txt as simple, undirected and unweighted: 4 nodes and 2 edges.",
        "Layout: edges; separator space; no header; nodes in columns 1 and 2.",
        "Dropped 1 loop.",
        "Merged 3 arcs into 2 edges.",
    )


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("from,to\nNA,007\n007,7\n7,null\n", ["007", "7", "NA", "null"]),
        ("10 9\n9 100\n", ["9", "10", "100"]),
        ("#a #b\n#b #c\n#c d\n", ["#a", "#b", "#c", "d"]),
        ("# c\nc# f#\nf# q\n", ["c#", "f#", "q"]),
        ('"New York" Åre\nÅre "A, B"\n', ["A, B", "New York", "Åre"]),
        ("New York\tLa Paz\nLa Paz\tRome\n", ["La Paz", "New York", "Rome"]),
        ("% bip unweighted\n1 1\n1 2\n", ["left 1", "right 1", "right 2"]),
        ("0 1 2\n1 2 3\n2 0 1\n", ["0", "1", "2"]),
        ('"","X1","X2"\n"1",0,1\n"2",1,0\n', ["1", "2"]),
        (",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", ["1", "2", "3"]),
        ("e\u0301 a\n\u00e9 b\n", ["a", "b", "é"]),
        ("from,to\n#a,b\nb,c\n#b,d\n", ["#a", "b", "c"]),
        ("3 4\n1 2\n2 1\n2 3\n3 1\n", ["1", "2", "3"]),
        (",0,1\n0,5,6\n1,6,7\n2,7,5\n", ["5", "6", "7"]),
        (written(pl.DataFrame({"a": [1, 2], "b": [2.0, 3]}).write_parquet), ["1", "2", "3"]),
        (written(nx.write_gml, nx.Graph([("José", "a")])), ["José", "a"]),
        ("0 1 5\n1 2 1\n2 0 7\n", ["0", "1", "2"]),
    ],
)
def test_names_are_text(read, content, names):
    assert read(content).names.tolist() == names


def test_a_first_row_that_may_be_a_header_is_never_guessed(read):
    content = "person,friend\nann,bob\nbob,cy\n"
    with pytest.raises(InputError, match=r"(?s)person . friend.*--header or --no-header"):
        read(content)
    assert [read(content, header=header).n for header in (True, False)] == [3, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("# nothing\n#here either\n", "only comments"),
        ("source,target\n", "no edge"),
        ("1 1\n2 2\n", "no edge"),
        ("# top\n1 2\n\n2 3\n3", "line 5, an edge lacks a node"),
        ("# Nodes: 4 Edges: 5\n1 2\n2 3\n", "declares 5 edges and has 2"),
        ("a b\nb c\nb New York\n", "line 3, 'York' is not a weight"),
        ("from,to\na,b\nb,Doe, J\n", "line 3: .*more cells"),
        ('from,to\na,b\nb,"c\nc,d\n', "line 3: a quote is not closed"),
        ("a b\nb é\n".encode("latin-1"), "line 2: .*UTF-8"),
        (CSV.encode("utf-16"), "UTF-8"),
        (MATRIX[:-14], "4 rows and 5 columns differ"),
        (MATRIX.replace(",ed\n", ",eddy\n"), "do not have the same names: see 'ed'"),
        ("a\tpp\tb\nb\tpp\tc\n", "columns 1 and 3 share"),
        (MATRIX.replace("4,0\n", "x,0\n"), "line 6: 'x' is not a plain number"),
        ("0 1 0 0 0 1 0\n1 0 1 0 0 0 0\n", "make no square"),
        (TABLES["gml"][:-30], "not valid GML.*line"),
        (TABLES["graphml"][:-30], "not valid GraphML"),
        (TABLES["gexf"][:-30], "not valid GEXF.*line"),
        (TABLES["parquet"][:-30], "not valid Parquet"),
        ("*Vertices 2\n*Edges\n1 3\n", "not valid Pajek"),
        (NAMELESS["mtx"].rsplit(b"\n", 2)[0], "not valid Matrix Market"),
        (NAMELESS["npz"][:-30], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_malformed_file_gets_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b\nb c\n", "has no weights"),
        ("a b 1\nb c -1\n", "line 2: the weight between 'b' and 'c' is negative"),
        ("a\tb\t1,234\nb\tc\t2\n", "line 1: .*not a plain number"),
    ],
)
def test_bad_weights_matter_only_if_used(read, content, message):
    assert read(content).edges == 2
    with pytest.raises(InputError, match=message):
        read(content, weighted=True)


def test_a_cut_archive_is_refused(read):
    with pytest.raises(InputError, match="cut short"):
        read(gzip.compress(CSV.encode())[:-9], "net.csv.gz")


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("ed 1\ndi 1 \ncy 0\nbob 0\nann 0\n", ""),
        ("Who is where\n\nName;Age;Group\nann;3;0\nbob;4;0\ncy;5;0\ndi;6;1\ned;7;1\n", ""),
        ("id,age,Home town\nann,3,0\nbob,4,0\ncy,5,0\ndi,6,1\ned,7,1\n", ":home town"),
    ],
)
def test_labels_are_joined_by_name(read, tmp_path, content, column):
    (tmp_path / "labels").write_text(content)
    assert read(CSV, labels=f"{tmp_path / 'labels'}{column}").labels.tolist() == [*"00011"]


@pytest.mark.parametrize("form", ["gml", "graphml", "gexf"])
def test_labels_from_an_attribute(read, form):
    assert read(TABLES[form], labels="Side").labels.tolist() == [*"00011"]
    with pytest.raises(InputError, match=r"neither a node attribute.*side"):
        read(TABLES[form], labels="sides")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ann 0\nbob 0\ncy 1\ndi 1\n", "1 node of 5 got no label, such as 'ed'"),
        ("ann 0\nbob 0\nann 1\n", "line 3: 'ann' already has the label '0'"),
        ("ann 0\nbob 0 1\n", "line 2: a node can have one label"),
        ("ann a\nbob b\ncy c\ndi d\ned e\n", "5 nodes in 5 groups"),
    ],
)
def test_bad_labels(read, tmp_path, content, message):
    (tmp_path / "labels").write_text(content)
    with pytest.raises(InputError, match=message):
        read(CSV, labels=tmp_path / "labels")


def test_the_largest_component_alone_needs_labels(read):
    labels = dict(GRAPH.nodes(data="side"))
    graph = read(CSV + "al,bo,1\n", labels=labels, largest_component=True)
    assert (graph.names.tolist(), graph.edges) == ([*GRAPH], 5)


def test_random_graphs_survive_a_round_trip(tmp_path):
    rng = np.random.default_rng(0)
    for n in range(3, 40):
        pairs = rng.integers(n, size=(rng.integers(7, 60), 2))
        graph = igraph.Graph(n, [(0, 1), *pairs.tolist()], directed=bool(n % 2))
        graph.write(str(path := tmp_path / f"graph.{['gml', 'graphml', 'net', 'edges'][n % 4]}"))
        assert compute.graph_energy(read_network(path)).value == pytest.approx(
            compute.graph_energy(graph).value
        )


@pytest.mark.parametrize("name", ["networks", "inputs"])
def test_real_files(expected, name):
    folder, rows = expected(name)
    for row in rows:
        labels = row["labels"] and (
            folder / row["labels"] if "." in row["labels"] else row["labels"]
        )
        graph = read_network(folder / row["file"], labels)
        found = compute.summarize(graph)
        for key in (
            "nodes",
            "edges",
            "energy",
            "lambda_1",
            "lambda_2",
            "lambda_min",
            "modularity_lambda",
        ):
            assert found[key] == pytest.approx(row[key], rel=1e-9, abs=1e-9), (row["file"], key)
        if row["weighted_energy"]:
            energy = compute.graph_energy(read_network(folder / row["file"], weighted=True))
            assert energy.value == pytest.approx(row["weighted_energy"], rel=1e-9)
