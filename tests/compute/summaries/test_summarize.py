"""The fast kernels against float64 LAPACK."""

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import compute
from compute.solvers import choice
from compute.solvers.solution import BINS
from compute.summaries.base import Subject
from compute.summaries.measures import ENERGY
from ingest import Graph
from ingest.models.ppm import PlantedPartition
from store import InputError

AWKWARD = {
    "one edge": nx.path_graph(2),
    "edgeless": nx.empty_graph(20),
    "one edge among many nodes": nx.disjoint_union(nx.empty_graph(40), nx.path_graph(2)),
    "complete": nx.complete_graph(33),
    "star": nx.star_graph(70),
    "cycle": nx.cycle_graph(64),
    "path": nx.path_graph(97),
    "complete bipartite": nx.complete_bipartite_graph(17, 31),
    "twin cliques": nx.disjoint_union(nx.complete_graph(20), nx.complete_graph(20)),
    "hypercube": nx.hypercube_graph(7),
    "tree": nx.balanced_tree(3, 4),
    "karate": nx.karate_club_graph(),
}


def spectral_columns(graph, precision):
    solution = choice.whole_spectrum(graph, precision, graph.strengths.mean())
    return ENERGY.row(Subject(graph, solution))


def assert_matches_lapack(row, matrix, energy_rtol=1e-6, atol=None):
    values, s = np.linalg.eigvalsh(matrix), matrix.sum(axis=1)
    atol = atol or max(1e-4, 5e-6 * values[-1])
    assert row["energy"] == pytest.approx(np.abs(values).sum(), rel=energy_rtol)
    expected = values[-1], values[-2], values[0], max(values[-2], -values[0])
    found = [row[name] for name in ("lambda_1", "lambda_2", "lambda_min", "lambda_2_abs")]
    assert found == pytest.approx(expected, abs=atol)
    if s.any():
        top = np.linalg.eigvalsh(matrix - np.outer(s, s) / s.sum())[-1]
        assert row["modularity_lambda"] == pytest.approx(top, abs=atol)
    else:
        assert row.get("modularity_lambda") is None
    edges = np.linspace(row["histogram_low"], row["histogram_high"], BINS + 1)
    on_an_edge = (np.abs(values[:, None] - edges) < atol).sum()
    assert np.abs(row["histogram"] - np.histogram(values, edges)[0]).sum() <= 2 * on_an_edge


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs(name):
    matrix = nx.to_numpy_array(AWKWARD[name], weight=None)
    assert_matches_lapack(compute.summarize(AWKWARD[name]), matrix, 1e-11, 1e-10)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_every_size_around_the_tile_width(precision):
    rng = np.random.default_rng(1)
    for n in [*range(4, 70, 2), 126, 128, 130, 500]:
        k = rng.uniform(0.5, min((n - 2) / 2, 30))
        graph = PlantedPartition(n, k, rng.choice([-2, -1, 0, 1, 2]) * k).sample(rng)
        assert_matches_lapack(spectral_columns(graph, precision), graph.adjacency.toarray())


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_weights_and_loops_of_any_scale(scale):
    half = sparse.random_array((45, 45), density=0.1, rng=2).toarray() * scale
    assert_matches_lapack(compute.summarize(half + half.T), half + half.T, 1e-11, 1e-10 * scale)


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.parametrize("delta", [0, 8, 24, 39])
def test_the_eigenvector_statistics(precision, delta):
    graph = PlantedPartition(200, 20, delta).realize("energy", 3, 0)
    matrix, signs = graph.adjacency.toarray(), np.repeat([1, -1], 100)
    s, ds = matrix.sum(axis=1), signs * (matrix @ signs)
    v = np.linalg.eigh(matrix - np.outer(s, s) / s.sum())[1][:, -1]
    v *= np.sign(v[:100].sum())
    inside = np.corrcoef(v[:100], ds[:100])[0, 1], np.corrcoef(-v[100:], ds[100:])[0, 1]

    row = spectral_columns(graph, precision)
    assert row["ds_correlation"] == pytest.approx(np.mean(inside), abs=1e-4)
    assert row["projections"] == pytest.approx([v[:100].sum() / 10, v[100:].sum() / 10], abs=1e-4)
    assert row["modularity_overlap"] == pytest.approx(abs(np.sign(v) @ signs) / 200)
    assert row["participation"] == pytest.approx(1 / (200 * np.sum(v**4)), abs=1e-4)
    assert row["ds_mean_squares"] == pytest.approx([np.mean(ds[:100] ** 2), np.mean(ds[100:] ** 2)])


@pytest.mark.parametrize("name", ["twin cliques", "cycle", "edgeless"])
def test_no_correlation_where_ds_is_constant_or_the_vector_is_not_unique(name):
    matrix = nx.to_scipy_sparse_array(AWKWARD[name])
    labels = np.arange(matrix.shape[0]) >= matrix.shape[0] // 2
    assert compute.summarize(Graph(matrix, labels))["ds_correlation"] is None


def test_every_kind_of_graph_gives_one_summary():
    graph = nx.karate_club_graph()
    matrix = nx.to_numpy_array(graph, weight=None)
    kinds = (
        graph,
        nx.MultiDiGraph(graph),
        igraph.Graph(list(graph.edges)),
        sparse.coo_matrix(matrix),
    )
    assert all(compute.summarize(each) == compute.summarize(matrix) for each in kinds)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ("karate", "not a graph"),
        (np.array([[0, 1j], [-1j, 0]]), "real adjacency"),
        (np.ones((2, 3)), "square"),
        (np.triu(np.ones((3, 3))), "not symmetric"),
        (np.full((2, 2), np.nan), "non-finite"),
        (-np.ones((2, 2)), "negative"),
        (Graph(sparse.eye_array(3), np.zeros(2)), "2 labels for 3 nodes"),
    ],
)
def test_bad_graphs_are_refused(graph, message):
    with pytest.raises(InputError, match=message):
        compute.summarize(graph)
