"""A store takes new columns and tables, whichever release adds them."""

import re
import shutil
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import queries
from store import Store
from store.commit import commit_records, commit_rows
from store.compact import compact
from store.files import as_table
from store.ledger import Ledger
from store.merge import merge
from store.schema import MOST_CONTROLS, REALIZATIONS
from store.tables import create, write_schema
from store.verify import set_aside, verify


@pytest.fixture
def mixed(tmp_path, made_up):
    """Rows of version 1, and a later release's with one more column, and a table of its own."""
    old = Path(__file__).with_name("version-1")
    create(store := Store.open(shutil.copytree(old, tmp_path / "results")))
    for k in (4, 9):
        rows = made_up(n=12, k=k, seed=99, energy=[1, 2])
        commit_rows(Ledger(store), rows.append_column("girth", pa.array([3, 4])))
    later = pa.table({"id": ["a", "b"], "values": [[1.0], [2.0]]})
    write_schema(store, "later", later.schema, ("id",))
    commit_records(store, "later", later)
    return store


def assert_whole(store):
    assert verify(store) == []
    text = "select count(*), sum(girth), (select count(*) from stored_later()) from realizations"
    assert queries.sql(text, store.root).row(0) == (72, 14, 2)
    assert len(queries.sql("from delta_energy", store.root))


def test_a_store_of_mixed_ages_keeps_everything(mixed, tmp_path):
    assert_whole(mixed)
    assert compact(mixed) > 0
    assert_whole(mixed)
    copy = Store.at(tmp_path / "copy")
    assert merge(copy, [mixed, mixed]) == 72
    assert_whole(copy)
    mixed.schema_file("realizations").write_bytes(b"damaged")
    assert [fault.kind for fault in set_aside(mixed)] == ["damaged"]
    assert_whole(mixed)


def test_stock_tools_read_it(mixed, root, tmp_path, monkeypatch, python):
    monkeypatch.chdir(tmp_path)
    mean = queries.sql("select avg(energy) from realizations", mixed.root).item()
    assert pl.scan_parquet("results/realizations/*/*.parquet").select(
        "energy"
    ).mean().collect().item() == pytest.approx(mean)
    assert pd.read_parquet("results/realizations")["girth"].sum() == 14
    (code,) = re.findall(r"```python\n(.*?)```", (root / "docs/store.md").read_text("utf-8"), re.S)
    exec(code, {})
    queries.write_views(mixed.root)
    client = "-m", "duckdb_cli", "-csv", "-noheader", "-cmd", "set variable store = 'results'"
    done = python(
        *client, "-c", ".read results/views.sql", "-c", "select sum(girth) from realizations"
    )
    assert done.stdout.split() == ["14"]


def test_an_unknown_column_or_a_control_too_many_raises(add):
    with pytest.raises(KeyError, match="enrgy is not declared"):
        as_table([{"enrgy": 1}], REALIZATIONS)
    with pytest.raises(ValueError, match="MOST_CONTROLS"):
        add(controls=[(0,) * (MOST_CONTROLS + 1)])
