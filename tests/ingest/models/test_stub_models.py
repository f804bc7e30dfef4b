import hashlib
import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from ingest.models.powerlaw import PowerLaw
from ingest.models.regular import Regular, _block
from ingest.rows import point_on
from store import InputError


def assert_follows(counts, probabilities):
    assert set(counts) <= set(probabilities)
    expected = np.array([*probabilities.values()]) / sum(probabilities.values()) * counts.total()
    assert stats.chisquare([counts[key] for key in probabilities], expected).pvalue > 1e-4


def block_strengths(graph):
    return (graph.strengths + graph.ds) / 2, (graph.strengths - graph.ds) / 2


@pytest.mark.parametrize(
    ("curve", "delta", "expected"),
    [
        ("regular n=100 k=8", 4, "526024d04d3dd514"),
        ("regular n=20 k=16", -4, "ca3c5f7cf148d5fa"),
        ("powerlaw n=200 k=8 gamma=2.2", 4, "c782fed6e06cac26"),
        ("powerlaw n=200 k=8 gamma=2.8 cutoff=0 fixed_s=1", -4, "bb0905fa6e991bc0"),
    ],
)
def test_a_key_means_the_same_graph_for_good(curve, delta, expected):
    """If this fails, stored rows no longer replay. Mend the sampler; never the expected value."""
    matrix = point_on(curve, delta).realize("extremes", 1, 0).adjacency.toarray()
    assert hashlib.sha256(matrix.astype("<i8").tobytes()).hexdigest()[:16] == expected


@pytest.mark.parametrize("n", [4, 6, 10, 12, 22])
def test_every_small_regular_graph_is_simple_with_its_degrees(n):
    rng = np.random.default_rng(n)
    for c_in, c_out in itertools.product(range(n // 2), range(n // 2 + 1)):
        if c_in + c_out and c_in * n % 4 == 0:
            graph = Regular(n, c_in + c_out, 2 * (c_in - c_out)).sample(rng)
            matrix = graph.adjacency.toarray()
            assert (matrix == matrix.T).all()
            assert (matrix.max(), matrix.trace()) == (1, 0)
            assert [set(each) for each in block_strengths(graph)] == [{c_in}, {c_out}]


@pytest.mark.parametrize(
    ("n", "degree", "bipartite", "graphs"),
    [(6, 2, False, 70), (6, 3, False, 70), (8, 2, True, 90), (6, 1, False, 15)],
)
def test_regular_blocks_are_uniform(n, degree, bipartite, graphs):
    rng = np.random.default_rng(0)
    counts = Counter(np.sort(_block(rng, n, degree, bipartite)).tobytes() for _ in range(7000))
    assert len(counts) == graphs
    assert_follows(counts, dict.fromkeys(counts, 1))


def test_a_large_regular_block_has_the_known_number_of_triangles():
    point, found = Regular(400, 5, 10), []
    for realization in range(300):
        a = point.realize("extremes", 0, realization).adjacency
        found.append((a @ a).multiply(a).sum() / 12)
    assert np.mean(found) == pytest.approx(4**3 / 6, abs=4 * stats.sem(found))


@pytest.mark.parametrize(("gamma", "cutoff"), [(1.2, 1), (2.2, 1), (2.2, 0)])
def test_s_follows_the_conditioned_law(gamma, cutoff):
    half, rng = 9 if cutoff else 3, np.random.default_rng(0)
    probabilities = Counter()
    for s in itertools.combinations_with_replacement(range(1, half + 1), half):
        if not cutoff or max(s) ** 2 < sum(s):
            alike = math.prod(map(math.factorial, Counter(s).values()))
            probabilities[max(s), sum(s)] += math.prod(s) ** -gamma / alike
    point = PowerLaw(2 * half, 2, 0, gamma, cutoff)
    drawn = [point.draw_s(rng) for _ in range(6000)]

    def cell(largest, total):  # rare outcomes share one
        return (
            (largest, total)
            if probabilities[largest, total] > probabilities.total() / 500
            else "rare"
        )

    pooled = Counter()
    for key, weight in [*probabilities.items()]:
        pooled[cell(*key)] += weight
    assert all(not cutoff or s.max() ** 2 < s.sum() for s in drawn)
    assert_follows(Counter(cell(s.max(), s.sum()) for s in drawn), pooled)


def test_s_matches_plain_rejection_at_a_real_size():
    rng, values = np.random.default_rng(0), np.arange(1, 257)
    tries = rng.choice(values, (20_000, 256), p=values**-2.2 / np.sum(values**-2.2))
    kept = tries[tries.max(axis=1) ** 2 < tries.sum(axis=1)]
    ours = np.array([PowerLaw(512, 2, 0, 2.2).draw_s(rng) for _ in range(1000)])
    assert stats.ks_2samp(*((each**2).sum(axis=1) for each in (kept, ours))).pvalue > 1e-4


@pytest.mark.parametrize(
    ("n", "gamma", "c_in", "c_out"), [(16384, 2.2, 3, 0), (4, 1.01, 1, 2), (300, 1.1, 5, 3)]
)
def test_power_law_strengths_are_kept(n, gamma, c_in, c_out):
    for realization in range(4):
        graph = PowerLaw(n, c_in + c_out, 2 * (c_in - c_out), gamma).realize(
            "energy", 0, realization
        )
        s = graph.strengths[: n // 2] / (c_in + c_out)
        assert (graph.adjacency != graph.adjacency.T).nnz == 0
        assert s.max() ** 2 < s.sum()
        assert np.array_equal(block_strengths(graph), np.outer([c_in, c_out], np.tile(s, 2)))


def test_stubs_are_matched_at_random():
    point, rng = PowerLaw(6, 3, 2, 2.0), np.random.default_rng(0)
    s = np.array([1, 2, 3])
    mean = np.mean([point._match(rng, s).adjacency.toarray() for _ in range(4000)], axis=0)
    assert mean[:3, :3] == pytest.approx((np.outer(2 * s, 2 * s) - np.diag(2 * s)) / 11, abs=0.08)
    assert mean[:3, 3:] == pytest.approx(np.outer(s, s) / 6, abs=0.05)


@pytest.mark.parametrize("fixed_s", [0, 1])
def test_s_can_be_held_along_a_curve(fixed_s):
    one, two = (
        PowerLaw(200, 4, delta, 2.2, 1, fixed_s).realize("energy", 0, 0) for delta in (0, 4)
    )
    assert np.array_equal(one.strengths, two.strengths) == fixed_s


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Regular(100, 8, 2), r"delta = 0 \(c_in = 4\) or delta = 4 \(c_in = 5\)"),
        (lambda: Regular(10, 4, 4), r"c_in = 2\) or delta = 8 \(c_in = 4"),
        (lambda: Regular(100, 8, 40), r"or delta = 16 \(c_in = 8\)"),
        (lambda: Regular(10, 10, 0), "from 1 to 9"),
        (lambda: Regular(100, 4.4, 0), "such as 4"),
        (lambda: PowerLaw(100, 4, 0, 1), "above 1"),
        (lambda: PowerLaw(100, 4, -12, 2), r"delta = -8 \(c_in = 0\)"),
    ],
)
def test_impossible_parameters_name_the_nearest(build, message):
    with pytest.raises(InputError, match=message):
        build()
