import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

import queries
from store import InputError, Store
from store.commit import commit_rows
from store.files import arrow_schema
from store.holdings import gaps, merged
from store.ledger import Ledger
from store.schema import REALIZATIONS
from store.tables import create

KEYS = "select k, delta, seed, realization from realizations order by all"


def test_ranges_behave_as_sets():
    rng = np.random.default_rng(0)
    for _ in range(200):
        spans = [range(a, a + b) for a, b in rng.integers(1, [30, 6], (rng.integers(6), 2))]
        held, numbers, stop = merged(spans), set().union(*spans), rng.integers(40)
        assert [*itertools.chain(*held)] == sorted(numbers)
        assert [*itertools.chain(*gaps(held, stop))] == sorted(set(range(stop)) - numbers)


def test_overlapping_writers_store_each_row_once(empty, made_up):
    def write(writer):
        rng, ledger, offered, added = np.random.default_rng(writer), Ledger(empty), set(), 0
        for _ in range(12):
            parts = []
            for k, delta, seed in rng.integers([5, 0, 0], [7, 2, 2], (2, 3)).tolist():
                numbers = rng.integers(40, size=10).tolist()
                parts.append(made_up(delta, k=k, seed=seed, realization=numbers))
                offered |= {(k, delta, seed, each) for each in numbers}
            added += len(commit_rows(ledger, pa.concat_tables(parts)))
        return offered, added

    with ThreadPoolExecutor(4) as pool:
        offered, added = zip(*pool.map(write, range(4)), strict=True)
    expected = sorted(set().union(*offered))
    assert queries.sql(KEYS, empty.root).rows() == expected
    assert sum(added) == len(expected)


@pytest.mark.parametrize("columns", [{"energy": [1, np.nan]}, {"controls": [(1, np.inf)]}])
def test_a_value_that_is_not_finite_is_never_stored(empty, add, columns):
    with pytest.raises(ValueError, match="not finite"):
        add(**columns)
    assert queries.sql(KEYS, empty.root).is_empty()


def test_a_failed_write_leaves_nothing(empty, add, monkeypatch):
    before = set(empty.root.rglob("*.*"))

    def fail(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        add()
    assert set(empty.root.rglob("*.*")) == before


@pytest.mark.parametrize("name", ["a b", "g[1]", "it's", "k=3/delta=9", "g*", "ΔE?", '"; --'])
def test_any_folder_name_serves(tmp_path, made_up, name):
    for path, seed in ((tmp_path / "g1", 1), (tmp_path / name, 2)):
        create(store := Store.at(path))
        commit_rows(Ledger(store), made_up(seed=seed))
    assert queries.sql(KEYS, tmp_path / name).rows() == [(5, 0, 2, 0)]


def test_stock_tools_read_a_moved_store(computed, tmp_path, monkeypatch):
    monkeypatch.chdir(moved := shutil.copytree(computed, tmp_path / "moved"))
    table = pyarrow.dataset.dataset("realizations", partitioning="hive").to_table()
    assert table.select([*REALIZATIONS]).schema == arrow_schema(REALIZATIONS)
    assert len(table) == len(pl.read_parquet("realizations/*/*.parquet")) == 400
    with duckdb.connect() as stock:
        stock.execute((moved / "views.sql").read_text(encoding="utf-8"))
        found = stock.sql("from delta_energy").pl()["delta_energy"]
    assert found.to_list() == pytest.approx(
        queries.sql("from delta_energy", computed)["delta_energy"]
    )


def test_what_is_not_a_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="no store at"):
        Store.open(tmp_path / "missing")
    (tmp_path / "thesis.tex").touch()
    for path in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(InputError, match="not a store"):
            Store.at(path)


def test_a_newer_format_is_refused(empty):
    empty.marker.write_text('{"version": 99}')
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        queries.connect(empty.root)


def test_a_damaged_file_is_named(empty, add):
    add()
    (path,) = empty.table_files("realizations")[1:]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=path.name):
        Ledger(empty).holdings("ppm n=100 k=5")
    with pytest.raises(InputError, match=rf"(?s){path.name}.*verify --set-aside"):
        queries.sql("from points", empty.root)
