import ast
import zipfile

import pytest

ARROWS = {
    "ingest": {"store"},
    "compute": {"ingest", "store"},
    "store": set(),
    "queries": {"store"},
    "reports": {"queries"},
}
MAY_QUERY = {
    f"compute/{name}.py"
    for name in ("planning/planner", "execution/engine", "api", "cli/network", "cli/upkeep")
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
        if path.name in ("__init__.py", "__main__.py"):  # for `lazily` and `run`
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
    assert packed == {p.relative_to(root).as_posix() for p in files if "__pycache__" not in p.parts}
