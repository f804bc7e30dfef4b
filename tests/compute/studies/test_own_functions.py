import importlib
import random
import sys

import igraph
import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

import compute
import ingest
import queries
import reports
from ingest.convert import as_graph
from ingest.functions.user import KNOWN, UserFunction
from store import InputError
from store.errors import RunError

MODULE = """\
import networkx as nx

DEGREE = 4

def _degree():
    return DEGREE

def ring(rng, n, delta, shape="round"):
    '''A docstring.'''
    return nx.watts_strogatz_graph(n, _degree(), delta, seed=rng), [2 * i // n for i in range(n)]

def triangles(graph):
    return (graph.adjacency @ graph.adjacency * graph.adjacency).sum() / 6
"""


def random_graph(rng, n, p=0.3):
    return igraph.Graph.Erdos_Renyi(n, p)  # it draws from Python's global generator


def cubes(spectrum):
    return np.sum(spectrum**3) / 6


@pytest.fixture
def run(tmp_path):
    return lambda *study, **settings: compute.run_study(
        *study, store=tmp_path / "results", quiet=True, **settings
    )


@pytest.fixture
def ask(tmp_path):
    return lambda text: queries.sql(text, tmp_path / "results")


def test_a_model_gets_resuming_replay_and_views(run, ask, tmp_path):
    for rows in (3, 5):
        result = run(
            random_graph, n=20, axis="p", p="0.2,0.4", baseline=0, realizations=rows, seed=1
        )
    assert result.select("delta", "realizations").rows() == [(0, 5), (0.2, 5), (0.4, 5)]
    assert result["delta_energy"][2] > result["delta_energy"][1] > 0
    rows = ask("from realizations where delta > 0").to_dicts()
    assert len({row["energy"] for row in rows}) == 10

    KNOWN.clear()
    state = random.getstate()
    with pytest.raises(InputError, match="a store never runs code"):
        ingest.replay(rows[0])
    for row in rows:
        graph = ingest.replay(row, model=random_graph)
        assert compute.summarize(graph)["energy"] == pytest.approx(row["energy"])
    assert random.getstate() == state


def test_a_study_file_names_its_functions_and_a_change_stays_apart(python, ask, tmp_path):
    (folder := tmp_path / "work").mkdir()
    study = 'model = "mine:ring"\nstatistics = ["mine:triangles"]'
    (folder / "ring.toml").write_text(study + "\nn = 30\ndelta = 0.5\nrealizations = 4")
    for text, expected in (
        (MODULE, "Added 8 graphs and 8 statistic values"),
        (MODULE.replace("A docstring", "Another") + "# a comment\n", "Nothing to compute"),
        (MODULE.replace("= 4", "= 6 "), "another version of ring"),
    ):
        (folder / "mine.py").write_text(text)
        assert expected in python("-B", "-m", "compute.run", "study", "work/ring.toml").stderr
    assert sorted(ask("select mean from statistics where delta = 0")["mean"]) == [30, 90]
    assert ask("from detection")["method"].unique().to_list() == ["modularity"]


@pytest.mark.slow
def test_warm_workers_run_the_function_as_it_is_now(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for degree in (4, 6):
        (tmp_path / "changing.py").write_text(MODULE.replace("= 4", f"= {degree}"))
        module = importlib.reload(importlib.import_module("changing"))
        (curve,) = run(module.ring, n=20, delta=0, realizations=4, workers=2)["curve"]
        found = queries.sql(
            "select edges from points where curve = ?", tmp_path / "results", [curve]
        )
        assert found.item() == 10 * degree


def test_the_code_follows_all_that_a_function_depends_on():
    def code(text, **names):
        exec(text, scope := {"__name__": "__main__", **names})
        return UserFunction.of(scope["f"]).code

    texts = [
        "def f(x): return x + 1",
        "def f(x): return x + 1.0",
        "def f(x): return dict(a=1, b=2)",
        "def f(x): return dict(b=1, a=2)",
        *(
            text.replace("P", p)
            for p in "12"
            for text in (
                "class C: _p = P\ndef f(x): return C._p",
                "def f(x): return f.p\nf.p = P",
                "import numpy\n@numpy.vectorize\ndef g(x): return P\ndef f(x): return g(x)",
                "from functools import *\nh = partial(lambda x: P)\ndef f(x): return h(x)",
                "from networkx.utils import *\n@np_random_state(0)\ndef g(x): h(P)\nf = g",
            )
        ),
        "def f(x, y=1): return x + y",
        "def f(x, y=2): return x + y",
        "def f(x): return [g(y) for y in x]\ndef g(y): return f(y) in {'a', 'b'}",
        "def f(x): return [g(y) for y in x]\ndef g(y): return f(y) in {'a', 'c'}",
        "class C:\n def m(self): return 1\nc = C()\ndef f(x): return c.m()",
        "class C:\n def m(self): return 2\nc = C()\ndef f(x): return c.m()",
        "def make(a): return lambda x: a\nf = make(1)\nf.__name__ = 'f'",
        "def make(a): return lambda x: a\nf = make(2)\nf.__name__ = 'f'",
    ]
    arrays = [code("def f(x): return table[x]", table=np.arange(n)) for n in (3, 4)]
    assert len({*map(code, texts), *arrays}) == len(texts) + 2
    assert [*map(code, texts)] == [code("\n\n" + text) for text in texts]


def test_a_statistic_is_filled_in_by_replay(run, ask, tmp_path):
    run("ppm", n=30, k=6, delta=10, measure="energy", realizations=20, seed=1)

    def odd_edges(graph):
        return graph.edges if graph.edges % 2 else None

    for _ in range(2):
        found = compute.add_statistic([cubes, odd_edges], store=tmp_path / "results", quiet=True)
    assert len(ask("from statistic_values")) == 80
    rows = ask("from realizations order by delta").to_dicts()
    counts = [
        sum(nx.triangles(nx.Graph(ingest.replay(row).adjacency)).values()) / 3 for row in rows
    ]
    base, point = np.reshape(counts, (2, 20))
    error = np.sqrt((base.var(ddof=1) + point.var(ddof=1)) / 20)
    assert found.select("mean", "difference", "difference_se").row(1) == pytest.approx(
        (point.mean(), point.mean() - base.mean(), error)
    )
    assert found["undefined"].sum() == sum(row["edges"] % 2 == 0 for row in rows)


def test_the_interval_of_a_difference_covers(empty):
    rng = np.random.default_rng(0)
    with queries.connect(empty.root) as connection:
        delta = np.tile(np.repeat([0, 1], 6), 2000)
        drawn = {
            "curve": (np.arange(24_000) // 12).astype(str),
            "delta": delta,
            "value": rng.normal(delta, 1 + 2 * delta),
        }
        connection.register("drawn", pa.table(drawn))
        connection.execute(
            "create or replace view statistic_values as "
            "select *, 0 as model, 0 as n, 0 as k, 0 as gamma, 0 as statistic, 0 as code from drawn"
        )
        text = """
            select avg((1 between difference_low and difference_high)::int)
            from statistics where delta = 1
        """
        assert 0.93 < connection.execute(text).fetchone()[0] < 0.97


@pytest.mark.parametrize("role", ["model", "statistic"])
def test_an_exception_shows_its_traceback_and_row_and_loses_nothing(run, ask, role):
    def fussy(graph):
        return 1 / int(graph.edges != 14)

    def model(rng, n):
        graph = igraph.Graph.Erdos_Renyi(n, 0.3)
        return (
            graph
            if role == "statistic" or rng.random() > 0.004
            else fussy(as_graph(igraph.Graph.Ring(14)))
        )

    with pytest.raises(
        RunError, match=r"(?s)in fussy.*ZeroDivisionError.*seed 1, realization (\d+)"
    ) as caught:
        run(
            model,
            n=12,
            realizations=3000,
            seed=1,
            workers=1,
            statistics=[fussy] * (role != "model"),
        )
    failed = int(str(caught.value).rpartition("realization ")[2].partition(".")[0])
    kept = ask(f"from {'realizations' if role == 'model' else 'statistic_values'}")["realization"]
    assert set(range(failed)) <= set(kept)
    assert failed not in kept


def unrepeatable(rng):
    return nx.gnm_random_graph(20, 40, seed=np.random.default_rng())


def ppm(rng):
    return None


def importing(rng):
    import benchmarks.timing

    return benchmarks.timing


def attachment(rng, delta):
    return nx.barabasi_albert_graph(20, delta, seed=rng)


def nothing(rng):
    return None


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (random_graph, {}, "needs a value for n"),
        (random_graph, {"n": 9, "q": 2}, "Unknown parameter"),
        (random_graph, {"n": 9, "measure": "precise"}, "independent edges"),
        (random_graph, {"n": 9, "statistics": random_graph}, "must take one argument"),
        (lambda rng: None, {}, "Define it with def"),
        (unrepeatable, {}, "could not be replayed"),
        (importing, {}, "Move that import"),
        (attachment, {"delta": 2}, "from the baseline, and the model fails there"),
        (random_graph, {"n": 9, "p": None}, "not a number"),
        (random_graph, {"n": 9, "baseline": 1}, "Name that parameter"),
        (random_graph, {"n": 9, "axis": "p", "target_se": 1}, "needs a baseline"),
        ("ppm", {"n": 10, "k": 2, "delta": 0, "axis": "k"}, "for a model of your own"),
        (ppm, {}, "Rename your function"),
        (nothing, {}, "did not return a graph"),
        ("no_such_module:f", {}, "There is no module"),
        ("math:ring", {}, "defines no ring"),
    ],
)
def test_a_bad_function_makes_no_store(run, tmp_path, model, settings, message):
    with pytest.raises((InputError, RunError), match=message):
        run(model, **settings)
    assert not (tmp_path / "results").exists()


def mixed(rng, n, mu):
    labels = np.arange(n) % 2
    half = np.triu(rng.random((n, n)) < np.where(labels[:, None] == labels, 1 - mu, mu) * 0.4, 1)
    return 1.0 * (half | half.T), labels


def test_an_axis_has_no_baseline_until_one_is_stated(run, ask, tmp_path):
    settings = {"n": 80, "axis": "mu", "mu": "0.1:0.4:0.1", "realizations": 30, "seed": 1}
    result = run(mixed, **settings)
    assert result["delta"].to_list() == [0.1, 0.2, 0.3, 0.4]
    assert result["delta_energy"].is_null().all()
    assert ask("from thresholds").is_empty()

    result = run(mixed, baseline=0.5, **settings)
    assert result["realizations"].to_list() == [30] * 5
    assert result["delta_energy"].to_list() == pytest.approx(result["energy"] - result["energy"][4])
    row = ask("from thresholds where signal = 'modularity_overlap'").row(0, named=True)
    assert row["verdict"] == "threshold"
    assert 0.3 <= row["effective_low"] < row["effective"] < row["effective_high"] <= 0.5
    assert ask("from power where signal = 'lambda_2_abs' and delta = 0.1")["power"].item() == 1
    del settings["realizations"]  # the store remembers the baseline
    assert run(mixed, target_se=100, **settings)["realizations"].to_list() == [40] * 5
    chart = reports.delta_energy(tmp_path / "results").to_json()
    assert ('"title": "mu"' in chart, "strength" in chart) == (True, False)


@pytest.mark.slow
def test_the_command_takes_modules_files_lists_and_a_models_own_statements(python, ask, tmp_path):
    (tmp_path / "pkg").mkdir()
    (tmp_path / "pkg/mine.py").write_text(
        "import networkx as nx\n"
        "def f(rng, m, loops, shape='a,b'): return nx.path_graph(m + 5 * loops + len(shape))\n"
        "f.axis, f.baseline = 'm', 2"
    )
    options = "--set", "loops=false,true", "--set", "m=4", "--realizations=2"
    assert "\n m " in python("-m", "compute.run", "pkg.mine:f", *options).stdout
    assert "Nothing to" in python("-m", "compute.run", "pkg/mine.py:f", *options).stderr
    assert sorted(ask("select edges from points")["edges"]) == [4, 6, 9, 11]


def test_a_lazy_import_counts_as_any_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    codes = set()
    for at, (word, size) in enumerate([("lazy ", 9), ("", 9), ("lazy ", 10)]):
        (folder := tmp_path / str(at)).mkdir()
        (folder / "sizes.py").write_text(f"SIZE = {size}")
        (folder / "patient.py").write_text(
            f"{word}import sizes\n{word}from math import isqrt\n"
            "def root(graph):\n    return isqrt(sizes.SIZE ** 2)"
        )
        function = UserFunction.of(f"{at}/patient.py:root")
        assert function(None) == size
        codes.add(function.code)
    assert len(codes) == 2
