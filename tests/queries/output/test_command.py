import io
import os
import pty
import subprocess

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


def test_sql_from_a_file_or_standard_input(python, computed, tmp_path):
    (path := tmp_path / "q.sql").write_bytes(
        "\ufeff-- Δ\r\nselect count(*) from points;\r\n".encode()
    )
    options = "-m", "queries", "--store", computed, "--format", "csv"
    with path.open() as file:
        outputs = python(*options, "--file", path), python(*options, stdin=file)
    assert [each.stdout.split()[-1] for each in outputs] == ["10", "10"]
    assert "--describe" in python(*options, status=2).stderr


@pytest.mark.parametrize("format", ["csv", "markdown"])
def test_an_endless_result_streams_and_ends_quietly_in_a_pipe(start, computed, format):
    process = start(
        "-m", "queries", "from range(10_000_000_000)", "--store", computed, "--format", format
    )
    assert "range" in process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == ""


def test_tables_for_a_paper(computed, tmp_path):
    text = "select 'a_b|50%' as curve_name, 3 as n, -0.41047 as x, 0.00561 as x_se, 2e-9 as p"
    (tmp_path / "table.tex").symlink_to(tmp_path / "paper.tex")
    for ending in ("md", "tex"):
        queries.export(text, tmp_path / f"table.{ending}", computed)
    assert (tmp_path / "table.md").read_text(encoding="utf-8").splitlines() == [
        "| curve_name | n | x | p |",
        "| --- | ---: | ---: | ---: |",
        r"| a_b\|50% | 3 | -0.4105 ± 0.0056 | 2e-09 |",
    ]
    assert (tmp_path / "paper.tex").read_text().splitlines()[4] == (
        r"a\_b\textbar{}50\% & $3$ & $-0.4105 \pm 0.0056$ & $2 \times 10^{-9}$ \\"
    )


def test_latex_has_mathematical_headings_and_sensible_digits(computed, tmp_path):
    text = """select
        4.125::double as delta, 40 as realizations, -0.41047::double as delta_energy,
        0.031::double as delta_energy_se, -0.47123::double as delta_energy_low,
        -0.40999::double as theory_cavity, sqrt(20) as threshold, 123456.7::double as mean_edges
    """
    queries.export(text, tmp_path / "a.tex", computed)
    heading, _, row = (tmp_path / "a.tex").read_text().splitlines()[2:5]
    assert heading.split(" & ") == [
        *(r"$\delta$", "graphs", r"$\Delta E$", r"$\Delta E$ low", "cavity theory"),
        *(r"$\delta_c$", r"mean edges \\"),
    ]
    assert (
        row.replace("$", "")
        == r"4.125 & 40 & -0.410 \pm 0.031 & -0.471 & -0.410 & 4.472 & 123457 \\"
    )


def test_a_spreadsheet_gets_no_formula(computed, tmp_path):
    queries.export(
        "select unnest(['=A1', '@x', '-1', 'a=b']) as t, -2 as t", tmp_path / "a.csv", computed
    )
    assert (tmp_path / "a.csv").read_text().split()[1:] == ["'=A1,-2", "'@x,-2", "-1,-2", "a=b,-2"]


def test_on_a_terminal_the_bare_command_opens_duckdbs_client(start, computed):
    ours, theirs = pty.openpty()
    process = start("-m", "queries", "--store", computed, stdin=theirs)
    os.write(ours, b"select count(*) * 1111 from delta_energy;\n.quit\n")
    try:
        out, err = process.communicate(timeout=60)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, 9)
        raise
    finally:
        os.close(ours)
        os.close(theirs)
    assert (process.returncode, "11110" in out) == (0, True), err


def test_describe_needs_no_store(python):
    assert "arctan" in python("-m", "queries", "--describe", "delta_energy").stdout
    assert (
        "Did you mean 'points'" in python("-m", "queries", "--describe", "point", status=2).stderr
    )
