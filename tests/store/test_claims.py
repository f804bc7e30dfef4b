"""`version-1-own` has rows of users' functions, under the first release's hash of bytecode."""

import shutil
from pathlib import Path

import pytest

import compute
import ingest
import queries
from ingest.functions.user import KNOWN
from store import InputError

HERE = Path(__file__).parent
SOURCE = (HERE / "own_functions.py").read_text()


@pytest.fixture
def old(tmp_path):
    KNOWN.clear()
    return shutil.copytree(HERE / "version-1-own", tmp_path / "results")


def functions(source=SOURCE):
    exec(source, found := {"__name__": "__main__"})
    return found


def counts(store, view="realizations"):
    return queries.sql(f"select count(distinct curve), count(*) from {view}", store).row(0)


def test_the_rows_resume(old):
    own, where = functions(), {"store": old, "seed": 1, "quiet": True}
    assert counts(old) == (3, 27)
    ring = {"n": 20, "delta": "0,0.5,1", "statistics": [own["triangles"]]}
    compute.run_study(own["ring"], realizations=7, **ring, **where)
    compute.run_study(own["cubic"], n=400, measure="extremes", realizations=4, **where)
    found = compute.run_study(
        own["sparse"], n=12, axis="p", p=0.3, baseline=0, realizations=6, **where
    )
    assert counts(old) == (3, 27 + 9 + 1)
    assert found["delta_energy"][1] > 0
    statistics = compute.add_statistic(own["triangles"], store=old, quiet=True)
    assert statistics.filter(model="ring")["realizations"].to_list() == [7, 7, 7]


@pytest.mark.parametrize("columns", ["*", "curve, delta, measure, seed, realization"])
def test_the_rows_replay(old, columns):
    text, own = "from realizations order by curve, delta, realization", functions()
    rows = queries.sql(f"select {columns} {text}", old).to_dicts()
    for row, (model, value) in zip(
        rows, queries.sql(f"select model, lambda_min {text}", old).rows(), strict=True
    ):
        graph = ingest.replay(row, old, own[model])
        assert compute.summarize(graph)["lambda_min"] == pytest.approx(value, abs=1e-4)


def test_a_changed_function_claims_nothing(old):
    changed = SOURCE.replace("3, n, seed=rng", "3, n, seed=rng.spawn(1)[0]").replace("/ 6", "/ 3")
    own, where = functions(changed), {"store": old, "seed": 1, "quiet": True}
    row = queries.sql("from realizations where model = 'cubic'", old).row(0, named=True)
    with pytest.raises(InputError, match="just as it was then"):
        ingest.replay(row, old, own["cubic"])
    compute.run_study(own["cubic"], n=400, measure="extremes", realizations=3, **where)
    compute.run_study(own["ring"], n=20, delta=0, statistics=own["triangles"], add=1, **where)
    assert counts(old) == (4, 27 + 3 + 1)
    assert queries.sql("select count(distinct code) from statistics", old).item() == 2


def test_the_audit_takes_them(old, python):
    done = python("-m", "compute.run", "audit", "--model", f"{HERE}/own_functions.py:ring")
    assert "12 rows recomputed" in done.stdout
