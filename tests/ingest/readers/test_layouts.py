"""A table is read rightly or refused with the option that settles it, and never misread."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest

import compute
from ingest import read_network
from store import InputError

HARD = Path(__file__).parent / "inputs" / "hard"
CASES = pl.read_csv(HARD / "expected.csv", infer_schema_length=None).to_dicts()
# What the question must offer, and the answer that then gives the right graph.
ASKED = {
    "contacts_tij.dat": ("--columns 2,3", {"columns": "2,3"}),
    "contacts_tij_header.csv": ("--columns i,j", {"columns": "i,j"}),
    "interactions_header.tsv": ("--columns protein1,protein2", {"columns": "protein1,protein2"}),
    "pandas_noindex.csv": ("--header", {"header": True}),
    "dyads_noheader.txt": ("--threshold 0", {"threshold": 0}),
    "signed_correlation.csv": ("--threshold 0", {"threshold": 0}),
    "arrows.txt": ("--columns 1,3", {"columns": (1, 3)}),
    "incidence_bare.txt": ("--layout incidence", {"layout": "incidence"}),
    "incidence_three.csv": ("--layout incidence", {"two_mode": True}),
    "incidence_named.csv": ("--layout incidence", {"layout": "incidence"}),
    "gephi_adjacency.csv": ("--layout neighbours", {"layout": "neighbours"}),
    "nominations.csv": ("--layout neighbours", {"layout": "neighbours"}),
    "biogrid.tab3.txt": ("--columns 'Entrez Gene Interactor A,", {"columns": "6,7"}),
    "cora.content": ("cora.content:COLUMN", {"labels": "cora.content:5"}),
    "netz_nodes.csv": ("idx, side", {"labels": "netz_nodes.csv:side"}),
    "tuples.edgelist": ("with tabs", None),
    "graphviz.dot": ("DOT", None),
    "latin-1.gml": ("line 2: this is not UTF-8", None),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["labels"] or case["file"])
def test_files_as_people_keep_them(case, monkeypatch):
    monkeypatch.chdir(HARD)
    options = {"labels": case["labels"], "weighted": bool(case["weighted"])}
    if asked := ASKED.get(case["labels"] or case["file"]):
        assert case["outcome"] == "read or ask"
        with pytest.raises(InputError, match=re.escape(asked[0])):
            read_network(case["file"], **options)
        if asked[1] is None:
            return
        options |= asked[1]
    graph = read_network(case["file"], **options)
    energy = np.abs(np.linalg.eigvalsh(graph.adjacency.toarray())).sum()
    assert (graph.n, graph.edges) == (case["nodes"], case["edges"])
    assert energy == pytest.approx(case["energy"], rel=1e-8)
    assert not case["groups"] or len({*graph.labels}) == case["groups"]


def rows(table, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in table)


def layouts(graph, rng):
    """Each way to save the graph, and whether it is an ordinary one that needs no question."""
    pairs = rng.permutation([*graph.edges]).tolist()
    matrix, n = nx.to_numpy_array(graph, dtype=int), len(graph)
    named = [(f"n{i}", f"n{j}") for i, j in pairs]
    yield rows(pairs), True
    yield rows([("from", "to"), *named], ";"), True
    yield rows([(*pair, round(rng.random() + 0.1, 3)) for pair in pairs], "\t"), True
    yield rows([(*pair, rng.integers(1, 4)) for pair in named], ","), False
    yield rows([(*pair, rng.integers(1, 4), 10**9 + at) for at, pair in enumerate(pairs)]), False
    yield rows([("", "u", "v"), *((at, *pair) for at, pair in enumerate(pairs))], ","), True
    yield rows(matrix), True
    yield rows([("", *range(n)), *np.c_[range(n), matrix]], ","), True
    yield rows([range(n), *matrix], ","), True
    yield rows((1000 + 20 * at, *pair) for at, pair in enumerate(pairs * 2)), False
    yield rows((i, "->", j) for i, j in named), False
    yield rows((i, j, matrix[i, j]) for i in range(n) for j in range(i)), False
    yield rows((i, *graph[i]) for i in graph), False
    yield rows(((f"n{i}", *(f"n{j}" for j in graph[i])) for i in graph), ","), False


def test_random_graphs_are_never_misread(read):
    rng = np.random.default_rng(0)
    for seed in range(40):
        n = int(rng.integers(6, 40))
        graph = [
            nx.gnm_random_graph(n, 3 * n // 2, seed),
            nx.barabasi_albert_graph(n, 2, seed),
            nx.random_regular_graph(3, n + n % 2, seed),
            nx.gnp_random_graph(n, 0.9, seed),
            nx.cycle_graph(n),
        ][seed % 5]
        graph = nx.Graph([*graph.edges])
        graph = nx.relabel_nodes(graph, {node: at for at, node in enumerate(graph)})
        truth = np.linalg.eigvalsh(nx.to_numpy_array(graph))
        for text, is_ordinary in layouts(graph, rng):
            try:
                found = np.linalg.eigvalsh(read(text).adjacency.toarray())
            except InputError as error:
                question = str(error)
                assert "--" in question, text
                assert not is_ordinary, question
            else:
                assert found.shape == truth.shape, text
                assert np.allclose(found, truth), text


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a b 1\nb c 0\nc d 2\nd e 1\n", {}, {"a b": 1, "c d": 1, "d e": 1}),
        ("ego,alter,met\na,b,1\nb,c,0\nc,d,1\n", {}, {"a b": 1, "c d": 1}),
        ("ego,alter,met\na,b,TRUE\nb,c,FALSE\nc,d,TRUE\n", {}, {"a b": 1, "c d": 1}),
        ("ego,alter,time\na,b,0\nb,c,5\n", {}, {"a b": 1, "b c": 1}),
        ("Source,Target,Type,Id\na,b,Directed,0\nb,c,Directed,1\n", {}, {"a b": 1, "b c": 1}),
        ("from,to,x,y\na,b,2,0\nb,c,3,7\n", {"weight": "Y"}, {"b c": 7}),
        ("a b 2 5\nb c 3 7\n", {"weight": 4}, {"a b": 5, "b c": 7}),
        ("a b 0\nb c 0\n", {"weight": "none"}, {"a b": 1, "b c": 1}),
        ("a b .2\nb c .5\nc d .7\nd e -1\n", {"threshold": 0.5}, {"c d": 1}),
        (
            "1 1\n1 2\n2 2\n",
            {"two_mode": True},
            dict.fromkeys(["left 1 right 1", "left 1 right 2", "left 2 right 2"], 1),
        ),
        ("# source to target\na b 7\nb c 8\n", {}, {"a b": 1, "b c": 1}),
        ("#a,b\nc,b\n#d,c\n", {}, {"#a b": 1, "b c": 1, "#d c": 1}),
        ("row,col,value\n1,2,.5\n2,3,.7\n", {}, {"1 2": 1, "2 3": 1}),
        ("0 1 2\n1 2 3\n2 3 4\n", {}, {"0 1": 1, "1 2": 1, "2 3": 1}),
        ('"i" "j"\n"1" 5 6\n"2" 6 7\n', {"columns": "i,j"}, {"5 6": 1, "6 7": 1}),
        ("1: 2 3\n2: 1\n", {"layout": "neighbours"}, {"1 2": 1, "1 3": 1}),
        (
            "who,2019,2020\nann,1,0\nbob,0,1\n",
            {"layout": "incidence"},
            {"2019 ann": 1, "2020 bob": 1},
        ),
        ("a:b\nb:c\n", {"separator": ":"}, {"a b": 1, "b c": 1}),
        ("1 2.0\n2 3\n3e+00 007\n007 7\n", {}, {"1 2": 1, "2 3": 1, "007 3": 1, "007 7": 1}),
        (",a,b,c\na,0,NA,1\nb,NA,0,2\nc,1,2,0\n", {"threshold": 0}, {"a c": 1, "b c": 1}),
        ("1 2 3\n4 5 6\n7 0 0\n", {"layout": "matrix"}, {"0 1": 1, "0 2": 1, "1 2": 1}),
    ],
)
def test_what_makes_an_edge(read, edges, content, options, expected):
    assert edges(read(content, **options)) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("from,to,x,y\na,b,2,0\nb,c,3,7\n", {"weighted": True}, "--weight one of: x, y"),
        ("from,to,x,y\na,b,2,0\nb,c,3,7\n", {"weight": "z"}, "(?s)no column 'z'.*from, to, x, y"),
        ("from,to,x,y\na,b,2,0\nb,c,3,1\n", {}, "(?s)only 0 and 1.*--weight y"),
        ("a,b,from,to\nx,y,1990,1995\ny,z,1991,1996\nz,x,1990,1996\n", {}, "--columns a,b"),
        ("id,boss,dept\n2,1,hr\n3,1,it\n4,2,hr\n5,3,it\n", {}, "--columns id,boss"),
        ("i,weight,j\n1,7,2\n2,8,3\n3,7,1\n3,9,4\n", {}, "--columns i,j"),
        ("a\tup\tx\na\tup\ty\nb\tup\tx\n", {}, "--columns 1,3"),
        ("date,user,item\n1/2,u,x\n1/3,u,y\n1/3,v,x\n", {"header": True}, "--columns user,item"),
        ("plant,bee,visits,hours\np,x,2,7\np,y,0,7\nq,x,3,7\n", {}, "--weight visits"),
        ("0 1 0\n1 2 40\n2 3 80\n3 4 120\n", {}, "times or weights"),
        ("[0, 1]\n[0, 2]\n[1, 2]\n", {}, "no brackets"),
        ("*Vertices 2\n*Matrix\n0 -1\n1 0\n", {}, "signed matrix"),
        ("a,b,,c\n0,1,a,2\n1,0,b,3\n2,3,c,0\n", {}, "Make it the first column"),
        ("12 3 4 5\n2 15 1 7\n3 3 9 1\n4 1 2 8\n", {}, "square of numbers"),
        ("6 5\n1 2\n2 3\n3 4\n4 5\n5 6\n", {}, "count the nodes and edges"),
        (",a,b,c\na,0,NA,1\nb,NA,0,2\nc,1,2,0\n", {}, "missing entries.*--threshold 0"),
        ("a b\nb c\n", {"columns": "1"}, "--columns takes the two"),
        ("a b\nb c\n", {"layout": "table"}, "Unknown layout"),
        ("a b\nb c\n", {"threshold": "high"}, "--threshold takes a number"),
        ("a b\nb c\n", {"threshold": 1}, "has no weights"),
        ("graph [ node [ id 0 ] ]", {"columns": "1,2"}, "is not for GML"),
    ],
)
def test_a_question_names_its_cause_and_option(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_doubtful_names_are_named(read):
    notes = " ".join(read("from,to\nAnn,NA\nann,2\n2.0,Ann\n").notes)
    assert all(text in notes for text in ("'Ann' and 'ann'", "'NA'", "'2' and '2.0'"))


def test_a_matrix_that_is_symmetric_to_rounding_is_symmetric():
    matrix = nx.to_numpy_array(nx.karate_club_graph()) / 10
    rounded = matrix + np.triu(matrix) * 1e-7
    energy = compute.summarize(matrix)["energy"]
    assert compute.summarize(rounded)["energy"] == pytest.approx(energy, rel=1e-7)
    with pytest.raises(InputError, match="not symmetric"):
        compute.summarize(matrix + np.triu(matrix) * 1e-3)


@pytest.mark.parametrize(
    "labels",
    [
        "0,x\n1,x\n2,x\n3,y\n4,y\n9,z\n",
        "index,node,group\n0,3,y\n1,0,x\n2,4,y\n3,1,x\n4,2,x\n",
        '"id" "side"\n"1" 0 x\n"2" 1 x\n"3" 2 x\n"4" 3 y\n"5" 4 y\n',
        "# node side\n0 x\n1 x\n2 x\n3 y\n4 y\n",
        "side,node\nx,0\nx,1.0\nx,2\ny,3\ny,4\n",
    ],
)
def test_a_node_that_only_the_labels_list_is_kept(read, tmp_path, labels):
    (tmp_path / "labels").write_text(labels)
    graph = read("1 2\n2 3\n3 4\n4 1\n", labels=tmp_path / "labels")
    assert dict(zip(graph.names, graph.labels, strict=True)) == dict(
        zip("01234", "xxxyy", strict=True)
    )
    assert compute.summarize(graph)["energy"] == pytest.approx(4)
