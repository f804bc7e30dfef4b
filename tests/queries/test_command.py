import io

import polars as pl
import pytest

import queries

TEXT = "select curve, delta, delta_energy from delta_energy"
READERS = {"csv": pl.read_csv, "json": pl.read_json, "parquet": pl.read_parquet}


@pytest.mark.parametrize("ending", READERS)
def test_each_format_holds_the_querys_result(python, computed, tmp_path, ending):
    python("-m", "queries", TEXT, "--store", computed, "--out", f"it's.{ending}")
    found, expected = READERS[ending](tmp_path / f"it's.{ending}"), queries.sql(TEXT, computed)
    assert found.columns == expected.columns
    assert found["delta_energy"].to_list() == pytest.approx(expected["delta_energy"])


def test_standard_output(python, computed):
    text = "select distinct k from points order by k"
    assert "20.0" in python("-m", "queries", text, "--store", computed).stdout
    csv = python("-m", "queries", text, "--store", computed, "--format", "csv").stdout
    assert pl.read_csv(io.StringIO(csv))["k"].to_list() == [5, 20]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["from delta_enrgy"], "The views are"),
        (["select nonsense from points"], "nonsense"),
        (["from points", "--format", "xls"], "Valid: table, csv"),
        (["from points", "--out", "x.tsv"], "Unknown format 'tsv'"),
        (["from points", "--store", "missing"], "no store at"),
    ],
)
def test_a_fault_gets_a_message_and_no_output(python, computed, tmp_path, arguments, message):
    done = python("-m", "queries", "--store", computed, "--out", "x.csv", *arguments, status=2)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_connection_sees_rows_that_come_later(empty, add):
    with queries.connect(empty.root) as connection:
        assert connection.sql("from points").fetchall() == []
        add(energy=[1, 2])
        assert connection.sql("select realizations from points").fetchall() == [(2,)]
