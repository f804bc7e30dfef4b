import ast
import re
import shutil
import zipfile

import pytest

import queries
from compute.summaries.measures import MEASURES
from ingest.models import MODELS
from queries import catalog
from store.schema import REALIZATIONS

ARROWS = {
    "ingest": {"store"},
    "compute": {"ingest", "store"},
    "store": set(),
    "queries": {"store"},
    "reports": {"queries"},
}
MAY_QUERY = {
    *(f"compute/api/{name}.py" for name in ("study", "network", "upkeep")),
    *(f"compute/cli/{name}.py" for name in ("network", "upkeep")),
    *(f"compute/cli/{name}.py" for name in ("printing", "scores", "spectra")),
    *("compute/planning/planner.py", "compute/execution/engine.py", "compute/groups/result.py"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", ARROWS)
def test_imports_follow_the_arrows(root, package):
    for path in (root / package).rglob("*.py"):
        allowed = {package, *ARROWS[package]}
        if path.name in ("__init__.py", "__main__.py"):  # for `run`, and the names that it exports
            allowed.add("store")
        if path.relative_to(root).as_posix() in MAY_QUERY:
            allowed.add("queries")
        assert set(imports(path)) & {*ARROWS, "benchmarks"} <= allowed, path


def test_a_worker_loads_no_query_or_chart_library(python):
    loaded = python("-c", "import sys, compute.execution.local; print(*sys.modules)").stdout.split()
    assert "compute.execution.tasks" in loaded
    assert not {"duckdb", "polars", "altair", "igraph", "networkx", "jax", "torch"} & set(loaded)


def test_the_wheel_carries_every_file_of_the_packages(root, tmp_path, python):
    code = "import os, sys, hatchling.build as b; os.chdir(sys.argv[1]); b.build_wheel(sys.argv[2])"
    python("-c", code, root, tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
    files = (path for package in ARROWS for path in (root / package).rglob("*.*"))
    assert packed - {"detectability.py"} == {
        p.relative_to(root).as_posix() for p in files if "__pycache__" not in p.parts
    }


def test_only_the_models_name_the_models(root):
    """A study, a message or an example may name one, but no code branches on it."""
    names = "|".join([*MODELS, "null"])
    for path in (path for package in ARROWS for path in (root / package).rglob("*.*")):
        if path.suffix in (".py", ".sql") and "models" not in (path.parent.name, path.stem):
            assert not re.findall(
                rf"(?:==|!=| =| in \(?) ?['\"]({names})['\"](?!\. Valid)", path.read_text("utf-8")
            ), path


def test_the_summaries_and_the_store_agree_on_every_column():
    declared = {
        name: kind for m in MEASURES.values() for name, kind in m.with_spectrum().columns.items()
    }
    assert all(REALIZATIONS.get(name, kind) == kind for name, kind in declared.items())


def test_each_view_names_all_that_it_reads(computed):
    for name in catalog.views():
        assert queries.sql(f"from {name} limit 0", computed).width


def test_a_new_column_model_method_and_view_are_a_file_and_a_line_each(root, tmp_path, python):
    """As the architecture page has them."""
    for package in ARROWS:
        shutil.copytree(root / package, tmp_path / package)
    page = (root / "docs/architecture.md").read_text("utf-8")
    for name, text in re.findall(r"^```\w+ title=(\S+)\n(.*?)^```", page, re.S | re.M):
        (tmp_path / name).write_text(text, "utf-8")
    for name, old, new in (
        (
            "compute/summaries/measures.py",
            "ALWAYS = (",
            "from compute.summaries.leaves import leaves\nALWAYS = (leaves, ",
        ),
        (
            "ingest/models/__init__.py",
            "MODELS: dict",
            "from ingest.models.core import CorePeriphery\nMODELS: dict",
        ),
        (
            "ingest/models/__init__.py",
            "in (PlantedPartition",
            "in (CorePeriphery, PlantedPartition",
        ),
        (
            "compute/detection/__init__.py",
            "METHODS: dict[str, Method] = {",
            "from compute.detection import degree\nMETHODS = {'degree': degree.find,",
        ),
    ):
        (tmp_path / name).write_text(
            (tmp_path / name).read_text("utf-8").replace(old, new), "utf-8"
        )
    shutil.copytree(root / "tests/store/version-1", tmp_path / "results")
    assert "NULL" in python("-m", "queries", "select max(leaf_share) from leaves").stdout
    options = "--n=200", "--k=4", "--delta=6", "--share=0.25", "--measure=extremes", "--workers=1"
    python("-m", "compute.run", "core", *options, "--method=degree", "--realizations=3", "--seed=1")
    text = """
        select leaf_share > 0, overlap > 0.2 from leaves join detection using (curve)
        where method = 'degree'
    """
    assert python("-m", "queries", text, "--format=csv").stdout.split()[-1] == "true,true"
