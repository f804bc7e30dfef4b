"""`version-1` is a store as the first release wrote it. It must open for good: never rewrite it."""

import itertools
import os
import shutil
import subprocess
import sys
from contextlib import suppress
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
from store.tables import create
from store.verify import verify

OF_LATER_TABLES = "scores", "groups", "best_eigenvector", "label_spectrum"
ROWS = {"realizations": 68, "statistics": 24, "networks": 1, "parameters": 1, "runs": 9}


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "it's [moved]")


def test_it_opens_whole(old, tmp_path):
    assert verify(Store.open(old)) == []
    merge(Store.at(tmp_path / "merged"), [Store.open(old)] * 2)
    for store in (old, tmp_path / "merged"):
        assert {name: len(queries.sql(f"from stored_{name}()", store)) for name in ROWS} == ROWS
    assert all(
        len(queries.sql(f"from {view}", old))
        for view in {*catalog.descriptions()} - {"cavity", "extrapolation", *OF_LATER_TABLES}
    )


def test_its_rows_replay_and_resume(old):
    for row in queries.sql("from realizations where source = 'sampled'", old).to_dicts():
        again = compute.summarize(ingest.replay(row, old))
        assert (again["edges"], again["lambda_2"]) == (row["edges"], pytest.approx(row["lambda_2"]))
    settings = {"n": 12, "k": 4, "delta": 0, "measure": "extremes", "realizations": 21, "seed": 1}
    compute.run_study("ppm", store=old, quiet=True, **settings)
    assert len(queries.sql("from realizations", old)) == ROWS["realizations"] + 1


def test_its_controls_pool_with_a_later_set(old, tmp_path):
    def slopes(store):
        return queries.sql("select realizations, slope, slope_se from energy_slope", store)

    settings = {"n": 12, "k": 4, "delta": "0:3:1", "realizations": 6, "seed": 77, "quiet": True}
    compute.run_study("ppm", store=tmp_path / "new", **settings)
    before, new = slopes(old), slopes(tmp_path / "new")
    compute.run_study("ppm", store=old, **settings)
    both = slopes(old)
    assert (
        len(queries.sql("select distinct control_set from realizations where delta = 3", old)) == 2
    )
    assert both["realizations"].to_list() == [12] * 4
    assert ((both["slope"] - before["slope"]) * (both["slope"] - new["slope"]) < 0).all()
    weights = before["slope_se"] ** -2 + new["slope_se"] ** -2
    assert (both["slope_se"] * weights**0.5).is_between(1, 1.3).all()  # Meier's allowance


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


def test_a_migration_cut_off_at_any_step(old, tmp_path, monkeypatch):
    before, sync = queries.sql("from realizations order by all", old), os.fsync
    for steps in itertools.count():
        store, left = Store.open(shutil.copytree(old, tmp_path / str(steps))), iter(range(steps))

        def mortal(descriptor, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            sync(descriptor)

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(os, "fsync", mortal)
            create(store)
        done = store.version() == 2
        for _ in range(2):
            assert verify(store) == []
            assert queries.sql("from realizations order by all", store.root).equals(before)
            create(store)
        assert store.version() == 2
        if done:
            break
    assert steps > len(ROWS)


def test_reading_and_merging_it_write_nothing(old, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}

    before = contents()
    with queries.connect(old) as connection:
        assert connection.sql("select format_version from store").fetchall() == [(1,)]
    assert merge(Store.at(tmp_path / "new"), [Store.open(old)]) == ROWS["realizations"]
    assert contents() == before
