import numpy as np
import polars as pl
import pytest

import compute
import ingest
import queries
from store import InputError, Store
from store.remove import remove, restore, select

CSV = "k_ab,E,Lambda 2,lambda_min\n5,10.5,3,-4\n4.9,9,3,-2\n5,11.5,3,-4\n4.9,8,5,-2\n"
GIVEN = {"columns": {"energy": "E"}, "model": "ppm", "n": 100, "k": 5}


@pytest.fixture
def load(tmp_path):
    def write_and_import(content, **changes):
        (tmp_path / "old.csv").write_text(content)
        given = {key: value for key, value in (GIVEN | changes).items() if value is not None}
        return ingest.import_results(tmp_path / "old.csv", tmp_path / "results", **given)

    return write_and_import


def test_imported_rows_stand_in_the_views_once(python, load, tmp_path):
    (tmp_path / "old.csv").write_text(CSV)
    options = "--column=energy=E", "--set=model=ppm", "--set=n=100", "--set=k=5"
    assert "Added 4 rows" in python("-m", "ingest", "results", "old.csv", *options).stdout
    assert load(CSV) == load("Old runs\n\n" + CSV.replace(",", ";").replace(".", ",")) == 0

    def ask(text):
        return queries.sql(text, tmp_path / "results").rows()

    found = ask("select curve, delta, delta_energy, delta_energy_se from delta_energy")
    assert found[1] == ("ppm n=100 k=5", 0.2, -2.5, pytest.approx(0.5**0.5))
    assert ask("select lambda_2_abs from second_eigenvalue") == [(4,), (4,)]
    assert ask("select distinct source[:7], measure from realizations") == [("import:", "imported")]
    assert ask("select graphs from runs") == [(4,)]

    settings = {"n": 100, "k": 5, "delta": 0, "measure": "energy", "realizations": 2}
    compute.run_study("ppm", store=tmp_path / "results", quiet=True, **settings)
    assert ask("select realizations from points where delta = 0") == [(4,)]


def test_parquet_with_its_own_parameters(tmp_path):
    columns = {"model": "ppm", "N": [100, 200], "k_aa": 7.1 + 0.2, "k_ab": 2.7, "energy": 1.25}
    pl.DataFrame(columns).write_parquet(tmp_path / "old.parquet")
    assert ingest.import_results(tmp_path / "old.parquet", tmp_path / "results") == 2
    found = queries.sql("select n, k, delta, energy from points", tmp_path / "results")
    assert found.rows() == [(100, 5, 4.6, 1.25), (200, 5, 4.6, 1.25)]


def test_a_file_cannot_come_in_again_as_other_points(load):
    load(CSV)
    with pytest.raises(InputError, match="imported before"):
        load(CSV, n=200)
    with pytest.raises(InputError, match="imported before"):
        load(CSV, columns={"energy": "Lambda 2"})


def test_a_file_that_has_grown_adds_only_its_new_rows(load):
    numbered = pl.read_csv(CSV.encode()).with_row_index("").write_csv()
    assert [load(text) for text in (CSV, numbered, CSV + "5,7,3,-4\n", CSV)] == [4, 0, 1, 0]


@pytest.mark.parametrize(
    ("content", "changes", "message"),
    [
        (CSV, {"n": None}, "nothing gives n. Add --set n="),
        (CSV, {"model": "pmm"}, "Did you mean 'ppm'"),
        (CSV, {"columns": {"energy": "EE"}}, "Unknown column 'EE'"),
        (CSV, {"columns": {"enrgy": "E"}}, "Did you mean 'energy'"),
        (CSV, {"k_aa": 9}, "contradict each other"),
        (CSV, {"q": 3}, "contradict each other"),
        (CSV, {"k_ab": 1}, "both a column"),
        (CSV.replace("9,3", "nan,3"), {}, "line 3: 'nan' is no value of energy"),
        (CSV.replace("4.9,8", "11,8"), {}, r"line 5: .*outside \[0, 1\]"),
        (CSV[:-4], {}, "line 5: this row is short"),
        ("k_ab,x\n1,2\n", {"columns": {}}, "--column energy=E. It has: k_ab, x"),
    ],
)
def test_a_bad_file_makes_no_store(load, tmp_path, content, changes, message):
    with pytest.raises(InputError, match=message):
        load(content, **changes)
    assert not (tmp_path / "results").exists()


def many(rows, digits, seed=0):
    energies = np.random.default_rng(seed).normal(2000, 20, rows).round(digits)
    return [f"{5 - at % 2},{energy}\n" for at, energy in enumerate(energies)]


@pytest.mark.parametrize(("rows", "digits"), [(6, 9), (6, 2), (1000, 9), (1000, 2)])
def test_rows_are_known_by_their_values_in_any_order(load, tmp_path, rows, digits):
    lines, more = many(rows, digits), many(2, digits, seed=1)
    versions = [
        (lines, rows),
        (sorted(lines), 0),
        (lines[:2] + lines[3:], 0),
        (lines[:2] + more[:1] + lines[2:], 1),
        (sorted(lines[1:] + more), 1),
        (more + lines[::-1], 0),
        (many(rows, digits, seed=2), rows),  # other graphs, a few of which are equal by chance
    ]
    for version, new in versions * 2:
        assert load("k_ab,E\n" + "".join(version)) in (new, 0)
        assert load("k_ab,E\n" + "".join(version)) == 0
    assert len(queries.sql("from realizations", tmp_path / "results")) == 2 * rows + 2


def test_values_too_coarse_to_tell_get_a_question(load):
    first, second = ("k_ab,E\n" + "".join(many(1000, 0, seed)) for seed in (0, 1))
    assert load(first) == 1000
    assert load("k_ab,E\n" + "".join(sorted(many(1000, 0)))) == 0
    with pytest.raises(InputError, match="--no-overlaps"):
        load(second)
    assert [load(second, overlaps=False), load(second)] == [1000, 0]


@pytest.mark.parametrize("style", [".11g", ".15g", ".16g", ".6f", ".3f"])
def test_a_file_saved_with_fewer_digits_adds_nothing(load, style):
    energies = np.random.default_rng(0).normal(1000, 20, 2000)
    for values, spelt, new in ((energies, ".17g", 2000), (np.sort(energies), style, 0)):
        assert load("k_ab,E\n" + "".join(f"5,{value:{spelt}}\n" for value in values)) == new


def test_files_that_share_a_few_rows_or_grow_by_one(load):
    lines = many(1000, 6)
    parts = lines[:400], lines[:401], lines[:421], lines[411:]
    assert [load("k_ab,E\n" + "".join(part)) for part in parts] == [400, 1, 20, 579]


def test_a_removed_import_is_not_restored_over_its_twin(load, tmp_path):
    load("k_ab,E\n" + "".join(many(50, 6)))
    remove(store := Store.open(tmp_path / "results"), select(store, "true").rows)
    assert load("k_ab,E\n" + "".join(sorted(many(50, 6)))) == 50
    with pytest.raises(InputError, match="may be the same graphs"):
        restore(store)


def test_a_value_that_r_writes_as_na_is_missing(load, tmp_path):
    assert load(CSV.replace("10.5,3", "10.5,NA"), model="PPM") == 4
    found = queries.sql(
        "select count(energy), count(lambda_2) from realizations", tmp_path / "results"
    )
    assert found.row(0) == (4, 3)
