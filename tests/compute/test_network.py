import re

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

import compute
import ingest
import queries
from compute.solvers.sparse import solve
from compute.summaries.structure import bethe_hessian_groups, clustering
from ingest import Graph
from ingest.convert import as_graph
from ingest.models import MODELS
from ingest.models.nulls import Null, Observed
from ingest.network import Network
from store import InputError
from store.commit import commit_records, commit_rows
from store.files import as_table
from store.ledger import Ledger
from store.schema import REALIZATIONS

KARATE = nx.karate_club_graph()


@pytest.fixture
def test(tmp_path):
    def save_and_run(graph, name="net.gml", **options):
        nx.write_gml(graph, tmp_path / name, stringizer=str)
        settings = {"nulls": 39, "seed": 1, "store": tmp_path / "results", "quiet": True} | options
        return compute.run_network(tmp_path / name, **settings).row(0, named=True)

    return save_and_run


def test_the_command_reads_the_karate_club(python, tmp_path):
    nx.write_gml(nx.relabel_nodes(KARATE, {0: "=1+1", 33: "-7"}), tmp_path / "karate.gml")
    options = "--labels=club", "--nulls=39", "--seed=1"
    command = "-m", "compute.run", "network", "karate.gml", *options
    done = python(*command, "--export=groups.csv")
    assert "weights, which are not used" in done.stderr
    said = " ".join(done.stdout.split())
    for part in (
        "structure beyond what its degrees explain",
        "2 negative",
        "differ by 4% of the total",
        "has 97% of each",
        "divides into 2 groups, of 18 and 16 nodes",
    ):
        assert part in said
    groups = pl.read_csv(tmp_path / "groups.csv", infer_schema=False)
    assert groups.select("name", "found")[[0, 33]].rows() == [("'=1+1", "1"), ("-7", "0")]
    assert said.index("divides into") < said.index("nulls")
    assert "Nothing to compute" in python(*command).stderr


def test_the_view_against_the_replayed_nulls(test, tmp_path):
    row, store = test(KARATE, labels="club"), tmp_path / "results"
    stored = queries.sql("from realizations order by model", store).to_dicts()
    own, *nulls = (ingest.replay(each, store) for each in stored)
    assert own.labels.tolist() == [club for _, club in KARATE.nodes(data="club")]
    assert own.names[:2].tolist() == ["0", "1"]
    energies = np.array(
        [np.abs(np.linalg.eigvalsh(each.adjacency.toarray())).sum() for each in nulls]
    )
    assert row["energy"] == pytest.approx(48.30320639)
    assert row["energy_z"] == pytest.approx(
        (row["energy"] - energies.mean()) / energies.std(ddof=1)
    )
    assert row["energy_p"] == 2 * (1 + np.sum(energies <= row["energy"])) / 40
    assert (row["modularity_lambda_p"], row["nulls"]) == (1 / 40, 39)
    assert row["clustering"] == pytest.approx(nx.transitivity(KARATE))


def test_files_of_one_name_never_mix_and_labels_reuse_the_nulls(test, tmp_path):
    rows = [
        test(KARATE),
        test(KARATE, labels="club", seed=None),
        test(nx.petersen_graph(), nulls=5),
    ]
    assert len({row["id"] for row in rows}) == 3
    assert [(row["nodes"], row["nulls"]) for row in rows] == [(34, 39), (34, 39), (10, 5)]
    assert "No verdict" in queries.reading(rows[2]).text()
    assert len(queries.sql("from networks", tmp_path / "results")) == 3


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (nx.watts_strogatz_graph(200, 6, 0), "need not be groups"),
        (
            nx.compose(nx.gnm_random_graph(500, 1250, seed=1), nx.complete_graph(8)),
            "such as a clique",
        ),
        (nx.Graph(nx.bipartite.random_graph(80, 80, 0.08, seed=1).edges), "is bipartite"),
        (nx.complete_graph(9), "no structure"),
    ],
    ids=["ring", "clique", "bipartite", "complete"],
)
@pytest.mark.slow
def test_what_has_no_communities_is_not_said_to(test, graph, words):
    said = " ".join(queries.reading(test(graph)).nulls.paragraphs)
    assert words in said
    assert "communities" not in said.replace("need not be groups", "")


def test_the_weighted_nulls_disagree_on_the_energy(test):
    graph = nx.les_miserables_graph()
    shuffled, strengths = (test(graph, weighted=True, null=name) for name in (None, "strengths"))
    assert shuffled["null_model"] == "shuffled-weights"
    assert shuffled["energy_z"] < -3 < 3 < strengths["energy_z"]


def test_more_groups_get_an_overlap_and_a_reason(test):
    graph = nx.Graph(nx.planted_partition_graph(4, 20, 0.6, 0.02, seed=1).edges)
    row = test(graph, labels={node: node // 20 for node in graph}, null="er")
    assert (row["groups"], row["overlap"], row["bethe_hessian_groups"], row["alpha"]) == (
        4,
        1,
        4,
        None,
    )
    said = " ".join(queries.reading(row).nulls.paragraphs)
    assert (row["groups_found"], row["ami"]) == (4, 1)
    assert "Unequal degrees alone" in said


def test_graphs_from_the_null_are_flagged_no_more_often_than_the_level(empty):
    source, rows, trials = Null(Network(as_graph(KARATE).adjacency), "degree"), [], 200
    for trial in range(trials):
        network = Network(source.realize("energy", 0, trial).adjacency)
        commit_records(empty, "networks", network.to_record())
        for point, count in ((Observed(network), 1), (Null(network, "degree"), 19)):
            for realization in range(count):
                graph = point.realize("energy", 0, realization)
                matrix, s = graph.adjacency.toarray(), graph.strengths
                top = np.linalg.eigvalsh(matrix - np.outer(s, s) / s.sum())[-1]
                key = {
                    "measure": "energy",
                    "source": "sampled",
                    "run": "",
                    "realization": realization,
                }
                rows.append(point.columns | key | {"lambda_1": 6, "modularity_lambda": top})
    commit_rows(Ledger(empty), as_table(rows, REALIZATIONS))
    found = queries.sql("from networks", empty.root)
    assert len(found) == trials
    assert (
        stats.binom.sf(sum(found["verdict"] != "no structure beyond the null") - 1, trials, 0.05)
        > 0.01
    )
    assert found["modularity_lambda_p"].mean() == pytest.approx(0.525, abs=0.06)


def test_clustering_and_the_bethe_hessian_against_their_definitions():
    for seed in range(6):
        original = nx.relaxed_caveman_graph(3 + seed, 30, 0.25, seed=seed)
        original.remove_edges_from([*nx.selfloop_edges(original)])
        graph = as_graph(original)
        r = np.sqrt(graph.strengths @ graph.strengths / graph.strengths.sum() - 1)
        negative = np.sum(np.linalg.eigvalsh(nx.bethe_hessian_matrix(original, r).toarray()) < 0)
        assert clustering(graph) == pytest.approx(nx.transitivity(original))
        assert [bethe_hessian_groups(graph, dense) for dense in (True, False)] == [negative] * 2


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_the_sparse_solver_takes_weights_of_any_scale(scale):
    half = sparse.random_array((300, 300), density=0.02, rng=0)
    values = np.linalg.eigvalsh((half + half.T).toarray())[[-1, -2, 0]]
    found = solve(Graph(sparse.csr_array((half + half.T) * scale))).extremes
    assert np.array(found) / scale == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize("options", [{"nulls": -1}, {"null": "ba"}, {"labels": "x"}, {"nuls": 5}])
def test_bad_options_make_no_store(test, tmp_path, options):
    with pytest.raises(InputError):
        test(KARATE, **options)
    assert not (tmp_path / "results").exists()


def test_a_graph_at_hand_takes_every_option(tmp_path):
    graph = nx.disjoint_union(KARATE, nx.path_graph(3))
    clubs = [club or "none" for _, club in graph.nodes(data="club")]
    nx.set_node_attributes(graph, dict(enumerate(clubs)), "club")
    nx.write_gml(graph, tmp_path / "net.gml")
    where = {"nulls": 0, "store": tmp_path / "results", "quiet": True, "largest_component": True}
    for given, labels in (
        (ingest.read_network(tmp_path / "net.gml"), "club"),
        (ingest.read_network(tmp_path / "net.gml", "club"), None),
        (graph, "club"),
        (igraph.Graph.from_networkx(graph), clubs),
        (nx.to_numpy_array(graph), dict(enumerate(clubs))),
    ):
        row = compute.run_network(given, labels, **where).row(0, named=True)
        assert (row["nodes"], row["groups"], row["weighted"]) == (34, 2, False)
        assert row["energy"] == pytest.approx(48.30320639)
    row = compute.run_network(graph, weight="weight", **where).row(0, named=True)
    assert row["lambda_1"] == pytest.approx(np.linalg.eigvalsh(nx.to_numpy_array(KARATE))[-1])
    with pytest.raises(InputError, match="read without weights"):
        compute.run_network(ingest.read_network(tmp_path / "net.gml"), weighted=True, **where)


def test_a_p_at_its_floor_is_given_as_a_bound(test):
    reading = queries.reading(test(nx.connected_caveman_graph(8, 8), nulls=20)).nulls
    assert {row[0]: row[-1] for row in reading.table}["clustering"] == "≤ 0.096"
    assert "p ≤ 0.048" in reading.paragraphs[0]


def test_a_folder_is_read_past_a_bad_file(start, tmp_path):
    (folder := tmp_path / "nets").mkdir()
    nx.write_gml(nx.karate_club_graph(), folder / "a.gml")
    (folder / "b.txt").write_text("1 -> 2\n2 -> 3\n")
    nx.write_edgelist(nx.petersen_graph(), folder / "c.txt")
    (folder / "README.md").write_text("Three networks.")
    process = start("-m", "compute.run", "network", "nets", "--nulls=19", "--export=groups.csv")
    out, err = process.communicate(timeout=120)
    assert process.returncode == 2
    assert re.search(r"a.gml +34 +78 .*\n.*b.txt +not read.*\n.*c.txt +10 +15 ", out)
    assert "--columns 1,3" in err
    assert "1 file of 3 not read" in err
    assert (tmp_path / "groups.csv").read_text().startswith("network,name,found")


def test_the_latest_groups_stand_and_the_old_split_remains(test, tmp_path):
    store, text = tmp_path / "results", "select count(distinct found), max(split) from nodes"
    for groups, expected in ((None, 2), (4, 4), (None, 2), (None, 2)):
        assert test(KARATE, nulls=0, groups=groups)["groups_found"] == expected
        assert queries.sql(text, store).row(0) == (expected, 1)
        assert queries.sql("select sum(size) from groups", store).item() == 34
    assert queries.sql("select count(*) from stored_divisions()", store).item() == 3


@pytest.mark.parametrize(
    ("point", "verdict"),
    [
        (MODELS["ppm"](300, 10, -16), "disassortative structure"),
        (MODELS["sbm"](600, 8, 380, 50), "structure beyond the null"),
    ],
    ids=str,
)
def test_the_verdict_does_not_deny_the_groups_found(tmp_path, point, verdict):
    options = {"nulls": 19, "seed": 1, "measure": "extremes", "store": tmp_path, "quiet": True}
    row = compute.run_network(point.realize("test", 0, 0), **options).row(0, named=True)
    assert (row["verdict"], row["groups_found"]) == (verdict, point.groups)
    assert row["energy_null"] is None


@pytest.mark.parametrize(("ending", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_export_for_gephi(python, tmp_path, ending, read):
    graph = nx.relabel_nodes(KARATE, {0: "<a & b>"})
    graph.add_node("alone")
    nx.write_graphml(graph, tmp_path / "in.graphml")
    options = "--weighted", "--nulls=0", f"--export=out.{ending}"
    python("-m", "compute.run", "network", "in.graphml", *options)
    written = read(tmp_path / f"out.{ending}")
    assert written.size("weight") == KARATE.size("weight")
    assert {written.nodes[name]["group"] for name in ("<a & b>", "33")} == {0, 1}
    assert written.nodes["33"]["confidence"] > 0.99
    assert written.nodes["33"]["club"] == "Officer"
    assert "group" not in written.nodes["alone"]


def test_an_export_never_replaces_an_input(python, tmp_path):
    (tmp_path / "edges.csv").write_text(text := "a,b\nb,c\nc,a\nc,d\n")
    done = python("-m", "compute.run", "network", "edges.csv", "--export=./edges.csv", status=2)
    assert "would overwrite" in done.stderr
    assert (tmp_path / "edges.csv").read_text() == text
