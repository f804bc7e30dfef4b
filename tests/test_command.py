"""`detectability`, and the toolkit's imports in a folder whose files have its packages' names."""

import pytest

from queries import catalog

PACKAGES = "ingest", "compute", "store", "queries", "reports"
SMALL = "ppm", "--n=20", "--k=3", "--delta=1", "--realizations=3", "--workers=1", "--seed=1"


@pytest.fixture
def crowd(tmp_path):
    def write(*names):
        for at, name in enumerate(names):
            path = tmp_path / (f"{name}.py" if at % 2 else f"{name}/__init__.py")
            path.parent.mkdir(exist_ok=True)
            path.write_text("raise SystemExit('the file of the user was run')")

    return write


def test_the_one_command_whatever_the_folder_holds(python, crowd, tmp_path):
    def run(*arguments, **options):
        return python("-m", "detectability", *arguments, **options)

    crowd(*PACKAGES, "numpy")
    assert "Start with" in run().stdout
    assert run("--version").stdout.startswith("detectability 0.")
    assert "Did you mean 'report'" in run("reports", status=2).stderr
    assert "detectability report" in run("run", *SMALL).stdout
    said = run("network", "example:karate", "--labels=club", "--nulls=2", "--seed=1").stdout
    assert "differ by 4% of the total" in " ".join(said.split())
    assert "9 rows in all" in run("store", "status").stdout
    run("sql", "--out", "tables")
    assert len((tmp_path / "tables/delta_energy.csv").read_text().splitlines()) == 5
    assert {path.stem for path in (tmp_path / "tables").iterdir()} == {*catalog.descriptions()}


@pytest.mark.slow
def test_python_m_never_runs_the_users_files(python, crowd):
    crowd("ingest", "store", "queries")
    assert "python -m reports" in python("-m", "compute.run", *SMALL).stdout
    python("-m", "reports")


def test_an_import_works_or_names_the_file(python, start, tmp_path):
    (tmp_path / "store.py").write_text("shelf = print('run')")
    assert (
        python("-c", "import compute; print(compute.graph_energy([[0, 1], [1, 0]]).method)").stdout
        == "exact\n"
    )
    for code in ("import store, compute", "import compute, store; store.shelf"):
        last = start("-c", code).communicate()[1].splitlines()[-1]
        assert f"{tmp_path / 'store.py'} has the name" in last
        assert "Rename yours" in last
