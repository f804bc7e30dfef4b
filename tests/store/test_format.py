"""`version-1` is a store as the first release wrote it. It must open for good: never rewrite it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import compute
import ingest
import queries
from queries import catalog
from store import Store
from store.merge import merge
from store.verify import verify

ROWS = {"realizations": 68, "statistics": 24, "networks": 1, "parameters": 1, "runs": 9}


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "it's [moved]")


def test_it_opens_whole(old, tmp_path):
    assert verify(Store.open(old)) == []
    merge(Store.at(tmp_path / "merged"), [Store.open(old)] * 2)
    for store in (old, tmp_path / "merged"):
        assert {name: len(queries.sql(f"from stored_{name}()", store)) for name in ROWS} == ROWS
    assert all(len(queries.sql(f"from {view}", old)) for view in catalog.descriptions())


def test_its_rows_replay_and_resume(old):
    for row in queries.sql("from realizations where source = 'sampled'", old).to_dicts():
        again = compute.summarize(ingest.replay(row, old))
        assert (again["edges"], again["lambda_2"]) == (row["edges"], pytest.approx(row["lambda_2"]))
    settings = {"n": 12, "k": 4, "delta": 0, "measure": "extremes", "realizations": 21, "seed": 1}
    compute.run_study("ppm", store=old, quiet=True, **settings)
    assert len(queries.sql("from realizations", old)) == ROWS["realizations"] + 1


@pytest.mark.parametrize(("table", "curves"), [("networks", 2), ("parameters", 1)])
def test_a_lost_record_is_noticed(old, table, curves):
    (path,) = Store.open(old).files(old / table)
    path.unlink()
    assert [fault.kind for fault in verify(Store.open(old))] == ["orphaned"] * curves


def test_stock_tools_read_it(old, tmp_path):
    for table, rows in ROWS.items():
        assert len(pd.read_parquet(old / table)) == rows
        assert len(pl.read_parquet([*(old / table).rglob("*.parquet")], glob=False)) == rows
    queries.write_views(old)
    moved = old.rename(tmp_path / "elsewhere")
    client = [sys.executable, "-m", "duckdb_cli", "-init", "views.sql", "-csv", "-noheader"]
    done = subprocess.run(
        [*client, "-c", "select network, nulls from networks"], cwd=moved, capture_output=True
    )
    assert done.stdout.split() == [b"bowtie,19"]
