"""File systems as clusters and Macs have them."""

import errno
import os
import shutil
import stat

import pytest

import compute
import queries
from store import InputError, Store, locks
from store.compact import compact
from store.errors import RunError
from store.merge import merge
from store.verify import set_aside, verify

SMALL = {"n": 20, "k": 3, "delta": 0, "measure": "energy", "quiet": True, "seed": 1}


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_with_no_locks_rows_are_added_and_nothing_is_replaced(tmp_path, monkeypatch, code):
    monkeypatch.setattr("fcntl.flock", failing(code))
    for rows in (4, 9):
        compute.run_study("ppm", store=tmp_path / "a", realizations=rows, **SMALL)
    store = Store.open(tmp_path / "a")
    assert merge(Store.at(tmp_path / "b"), [store]) == 9
    assert len(queries.sql("from realizations", tmp_path / "b")) == 9
    assert verify(store) == []
    with pytest.raises(RunError, match=r"has no locks \(flock\)"):
        compact(store)

    monkeypatch.setattr(locks, "TURN_SECONDS", 0.1)
    with locks.writing(store), pytest.raises(RunError, match="delete that file"):
        locks.writing(store).__enter__()


def test_a_folder_that_cannot_be_synced(tmp_path, monkeypatch):
    def files_only(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            failing(errno.EINVAL)()

    monkeypatch.setattr(os, "fsync", files_only)
    assert len(compute.run_study("ppm", store=tmp_path, realizations=2, **SMALL)) == 1
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))
    with pytest.raises(OSError, match="Input/output"):
        compute.run_study("ppm", store=tmp_path, realizations=3, **SMALL)


def test_the_files_that_macos_leaves_are_passed_over(computed, tmp_path):
    store = Store.open(shutil.copytree(computed, tmp_path / "copy"))
    for path in [*store.root.rglob("*")]:
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7Mac OS X")
    assert verify(store) == []
    compact(store)
    assert merge(Store.at(tmp_path / "merged"), [store]) == 400
    assert queries.sql("select count(*) from realizations, runs", store.root).item() == 400


def test_no_copied_file_is_counted_twice(root, tmp_path):
    store = Store.open(shutil.copytree(root / "tests/store/version-1", tmp_path / "copy"))
    before = {view: queries.sql(f"from {view}", store.root) for view in ("networks", "statistics")}
    for table in ("networks", "statistics", "runs", "parameters"):
        for path in store.table_files(table):
            if path.name != "empty.parquet":
                shutil.copy(path, path.with_name("copy.parquet"))
    assert queries.sql("from networks", store.root)["nulls"].equals(before["networks"]["nulls"])
    with pytest.raises(InputError, match="repeats another file's rows"):
        queries.sql("from statistics", store.root)
    assert [fault.kind for fault in set_aside(store)] == ["duplicated"] * 4
    assert queries.sql("from statistics", store.root).equals(before["statistics"])


def test_a_run_opens_no_other_curves_files(computed, tmp_path):
    store = Store.open(shutil.copytree(computed, tmp_path / "copy"))
    for path in store.root.glob("realizations/part=ppm*/*"):
        path.write_bytes(b"not Parquet")
    settings = SMALL | {"delta": 1, "target_se": 1}
    assert len(compute.run_study("ppm", store=store.root, **settings)) == 2
