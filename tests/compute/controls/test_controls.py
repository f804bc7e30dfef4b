"""The controls and the slope against exact values."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks import bias, six_nodes
from benchmarks.reference import resolvents
from benchmarks.regression import intercept
from compute.controls.degree import DegreeControls
from compute.controls.imbalance import squared_imbalance
from compute.controls.rules import Rule
from compute.controls.sets import RESOLVENT_SET
from compute.planning.accuracy import FINE_RULE, SHORT_RULES, choose_accuracy
from compute.solvers.kernels.inverse import negated_inverse, tiled_square
from compute.studies.loading import load
from compute.summaries.measures import PRECISE
from ingest import Graph
from ingest.models.ppm import PlantedPartition
from ingest.rows import point_on

POINTS = [PlantedPartition(6, k, delta) for k, delta in ((2, 0), (2, 3), (1.5, -2), (1.5, 3))]


@pytest.mark.parametrize("point", POINTS, ids=str)
def test_every_control_has_mean_zero_on_six_nodes(point):
    degrees, rule, rows = DegreeControls(point), Rule(4, 1.4, 0.8), []
    for graph in six_nodes.graphs():
        found = resolvents(point, graph, rule)
        rows.append([*degrees.centred(graph).values(), *found.toggle, *found.signed, *found.cavity])
        rows[-1].append(squared_imbalance(point.runs, graph))
    probabilities = six_nodes.probabilities(point)
    assert probabilities.sum() == pytest.approx(1)
    spread = np.sqrt(probabilities @ np.square(rows))
    assert (spread > 0).all()
    assert np.abs(probabilities @ rows / spread).max() < 1e-9


@pytest.mark.parametrize("point", POINTS[:3], ids=str)
def test_the_slope_is_exact_on_six_nodes(point):
    slopes = [resolvents(point, graph, FINE_RULE).slope for graph in six_nodes.graphs()]
    assert six_nodes.probabilities(point) @ slopes == pytest.approx(
        six_nodes.slope(point), abs=1e-6
    )


def test_the_enumeration_matches_the_reference(reference):
    for n, k, delta, energy, slope in reference("ppm-exact.csv").iter_rows():
        point = PlantedPartition(n, k, delta)
        assert six_nodes.mean_energy(point) == pytest.approx(energy, abs=1e-8)
        assert six_nodes.slope(point) == pytest.approx(slope, abs=1e-7)


def test_one_graph_against_toggling_each_pair():
    point, rule = PlantedPartition(18, 4, 3), Rule(40, 2, 1)
    graph, signs = point.realize("precise", 0, 0), np.repeat([1, -1], 9)
    y = rule.nodes(point).y[20]
    slope, toggle, signed, cavity = np.zeros(4)
    for i, j in itertools.combinations(range(18), 2):
        without, with_edge = graph.adjacency.toarray(), graph.adjacency.toarray()
        inside = signs[i] == signs[j]
        centred = without[i, j] - (point.p_aa if inside else point.p_ab)
        without[[i, j], [j, i]], with_edge[[i, j], [j, i]] = 0, 1
        after, before = np.linalg.eigvalsh([with_edge, without])
        slope += (np.abs(after).sum() - np.abs(before).sum()) * (1 / 32 if inside else -1 / 36)
        d = np.log(np.hypot(after, y) / np.hypot(before, y)).sum()
        u = np.linalg.solve(1j * y * np.eye(18) - without, signs)
        toggle += centred * d
        signed += centred * d * signs[i] * signs[j]
        cavity += centred * (u[i] * u[j]).real

    found = resolvents(point, graph, rule)
    assert found.slope == pytest.approx(slope, abs=1e-6)
    assert [found.toggle[20], found.signed[20], found.cavity[20]] == pytest.approx(
        [toggle, signed, cavity], abs=1e-9
    )


@pytest.mark.parametrize(("k", "delta"), [(5, -10), (5, -7.5), (5, 0), (5, 10), (20, 30)])
def test_bias_is_within_the_bound_that_the_error_bars_count(k, delta):
    found = bias.paired(PlantedPartition(120, k, delta), graphs=60, sought_error=1)
    assert abs(found["level"].mean) < found["level"].bound
    assert abs(found["slope"].mean) < found["slope"].bound + 3 * found["slope"].se


@pytest.mark.parametrize(
    "curve",
    ["dcsbm n=120 k=5 gamma=2.2", "dcsbm n=120 k=10 gamma=2.2 cutoff=0", "sbm n=120 k=6 q=4"],
)
def test_the_slopes_bound_holds_for_other_block_models(curve):
    slope = bias.paired(point_on(curve, 6), graphs=40, sought_error=1)["slope"]
    assert abs(slope.mean) < slope.bound + 3 * slope.se


@pytest.mark.parametrize(
    ("curve", "delta"),
    [
        *(("ppm n=1000 k=5", delta) for delta in (-7.5, 3, 9.6)),
        *(("ppm n=500 k=10", delta) for delta in (-8, 19)),
        ("ppm n=500 k=50", 98),
        ("ppm n=100 k=20", 30),
        ("sbm n=1000 k=12 q=4", 40),
    ],
)
def test_a_short_rule_integrates_the_theory_within_its_bound(curve, delta):
    point = point_on(curve, delta)
    assert choose_accuracy(point, sought_error=1).rule in SHORT_RULES
    assert bias.rule_error(point) < 1


def test_the_imbalance_takes_out_the_slopes_skewed_noise():
    point = PlantedPartition(200, 5, 2)
    accuracy = choose_accuracy(point, sought_error=1)
    rows = [PRECISE.of(point.realize("precise", 0, at), point, accuracy, 1) for at in range(300)]
    design = np.array([[1, *row["controls"][:8]] for row in rows])
    slopes = np.array([row["energy_slope"] for row in rows])
    without = np.delete(design, 1 + RESOLVENT_SET.index("imbalance"), axis=1)
    assert intercept(design, slopes)[1] < 0.8 * intercept(without, slopes)[1]


@pytest.mark.parametrize("n", [2, 17, 32, 33, 150])
@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-4), ("float64", 1e-12)])
def test_the_swept_inverse_is_lapacks(n, precision, error):
    half = np.triu(np.random.default_rng(n).random((n, n)) < 6 / n, 1).astype(float)
    a = half + half.T
    exact = np.linalg.inv(a @ a + 0.25 * np.eye(n))
    tiles = negated_inverse(tiled_square(csr_array(a)), 0.5, precision)
    found = -np.block([list(line) for line in tiles.swapaxes(0, 1)])[:n, :n]
    assert np.abs(found - exact).max() < error


def test_a_tight_target_gets_float64_and_the_fine_rule():
    point = PlantedPartition(1000, 50, 8)
    loose, tight = choose_accuracy(point, 0.01), choose_accuracy(point, 1e-4)
    assert (loose.precision, tight.precision, tight.rule) == ("float32", "float64", FINE_RULE)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("sbm", {"sizes": "2,3", "k": 1.5, "delta": 1}),
        ("sbm", {"sizes": "2,3", "matrix": "1,2;2,3", "delta": 0.7}),
        ("dcsbm", {"propensities": [1, 2, 3, 1, 1], "k": 1, "delta": 0.5}),
        ("dcsbm", {"propensities": [9, 1, 1, 3, 1], "k": 1.4, "delta": -2}),
        ("sbm", {"n": 6, "q": 3, "k": 2, "delta": 1}),
    ],
    ids=["sizes", "matrix", "propensities", "capped", "three groups"],
)
def test_any_block_model_is_exact_by_enumeration(model, settings):
    (point,) = load(model, settings)[0].points
    pairs = np.array([*itertools.combinations(range(point.n), 2)], np.int32)
    present = (np.arange(2 ** len(pairs))[:, None] >> np.arange(len(pairs)) & 1).astype(bool)

    def probabilities(point):
        run = np.repeat(np.arange(len(point.runs.p)), np.diff(point.runs.starts))
        p = point.runs.p[run[pairs[:, 0]], run[pairs[:, 1]]]
        return np.where(present, p, 1 - p).prod(axis=1)

    # The slope takes many nodes in y, which only the five-node graphs are few enough for.
    degrees, rule, rows = DegreeControls(point), FINE_RULE if point.n == 5 else Rule(1, 3, 1), []
    for edges in present:
        graph = Graph.from_edges(point.n, pairs[edges], point.labels)
        found, middle = resolvents(point, graph, rule), rule.order // 2
        energy = np.abs(np.linalg.eigvalsh(graph.adjacency.toarray())).sum()
        controls = [each[middle] for each in (found.toggle, found.signed, found.cavity)]
        controls.append(squared_imbalance(point.runs, graph))
        rows.append([energy, found.slope, *controls, *degrees.centred(graph).values()])
    _, slope, *means = probabilities(point) @ rows
    assert np.abs(means).max() < 1e-10
    if rule == FINE_RULE:
        above, below = (
            probabilities(replace(point, delta=point.delta + step)) for step in (1e-5, -1e-5)
        )
        assert slope == pytest.approx(((above - below) @ rows)[0] / 2e-5, abs=2e-6)


def test_rounding_in_a_large_inverse_has_no_drift():
    """At large y its updates are tiny and of one sign, and losing them would bias the controls."""
    square = tiled_square(PlantedPartition(1600, 5, 4).realize("precise", 0, 0).adjacency)
    single, double = (negated_inverse(square, 8.1, kind) for kind in ("float32", "float64"))
    drift = np.einsum("aaii->", single, dtype=float) / np.einsum("aaii->", double) - 1
    assert abs(drift) < np.finfo(np.float32).eps / 2  # a single rounding
