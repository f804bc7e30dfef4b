import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import compute
import queries
from store import InputError, Store, compact, files, locks
from store.commit import commit_rows
from store.ledger import Ledger
from store.tables import create
from store.verify import set_aside, verify

NUMBERS = "select realization from realizations order by all"


def numbers(store):
    return queries.sql(NUMBERS, store.root)["realization"].to_list()


def row_files(store):
    return store.table_files("realizations")[1:]


def spoil(path, column):
    """Overwrite a column's pages, and leave the footer whole."""
    group, data = pq.read_metadata(path).row_group(0), bytearray(path.read_bytes())
    chunk = next(
        c for c in map(group.column, range(group.num_columns)) if c.path_in_schema == column
    )
    start = chunk.dictionary_page_offset or chunk.data_page_offset
    data[start : start + chunk.total_compressed_size] = b"\xff" * chunk.total_compressed_size
    path.write_bytes(data)


@pytest.mark.slow
def test_many_small_appends_make_few_files(empty, add):
    for realization in range(150):
        add(realization=[realization])
        assert len(row_files(empty)) < 2 * compact.CROWD
    assert numbers(empty) == [*range(150)]


def test_an_open_connection_holds_compaction_off(empty, add, monkeypatch):
    monkeypatch.setattr(compact, "PATIENCE", 0.05)
    with queries.connect(empty.root) as connection:
        for realization in range(12):
            add(realization=[realization])
        with pytest.raises(locks.StoreInUseError, match="Close its open connections"):
            compact.compact(empty)
        assert len(connection.sql(NUMBERS).fetchall()) == len(row_files(empty)) == 12
    assert compact.compact(empty) == 11
    assert numbers(empty) == [*range(12)]


@pytest.mark.parametrize("steps", range(8))
def test_a_compaction_cut_off_at_any_step(empty, add, monkeypatch, steps):
    for realization in range(3):
        add(realization=[realization])
    left = iter(range(steps))

    def mortal(function):
        def call(*arguments, **options):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return function(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, mortal(getattr(Path, name)))
        with pytest.raises(KeyboardInterrupt):
            compact.compact(empty)
    assert numbers(empty) == [0, 1, 2]
    assert verify(empty) == []


def test_a_journal_can_delete_nothing_outside_the_store(empty, tmp_path):
    (outside := tmp_path / "thesis.parquet").touch()
    empty.journal.write_text('{"new": "../../thesis", "old": ["../thesis.parquet"]}')
    assert numbers(empty) == []
    assert outside.exists()


def test_verify_names_each_fault_and_a_rerun_refills_the_gap(python, computed, tmp_path):
    store = Store.open(shutil.copytree(computed, tmp_path / "results"))
    assert "sound" in python("-m", "store", "verify").stdout
    damaged, copied = row_files(store)[0], row_files(store)[-1]
    spoil(damaged, "energy")
    with pytest.raises(InputError, match=rf"{damaged.name} is damaged.*verify --set-aside"):
        queries.sql("from points", store.root)
    shutil.copy(copied, copied.with_name("z copy.parquet"))
    shutil.copy(copied, damaged.with_name("astray.parquet"))
    pq.write_table(pq.read_table(copied, columns=["k"]), store.root / "runs" / "mine.parquet")
    store.schema_file("networks").unlink()

    lines = python("-m", "store", "verify", status=1).stdout.splitlines()
    assert sorted((line.partition(":")[0], line.rpartition("/")[2]) for line in lines) == [
        ("damaged", damaged.name),
        ("duplicated", "z copy.parquet"),
        ("foreign", "astray.parquet"),
        ("foreign", "mine.parquet"),
        ("missing", "+schema.parquet"),
    ]
    python("-m", "store", "verify", "--set-aside")
    assert (verify(store), len([*store.aside.rglob("*.parquet")])) == ([], 4)
    settings = {"n": 120, "k": [5, 20], "delta": "0:8:2", "realizations": 40, "seed": 1}
    compute.run_study("ppm", store=store.root, backend="cpu", quiet=True, **settings)
    text = "select * exclude (run) from realizations order by curve, delta, realization"
    assert queries.sql(text, store.root).equals(queries.sql(text, computed))
    assert "400 rows in all" in python("-m", "store", "status").stdout


def test_files_copied_in_by_hand_keep_their_own_rows(empty, add, made_up, tmp_path):
    add(realization=[0, 1, 2])
    create(other := Store.at(tmp_path / "other"))
    commit_rows(Ledger(other), made_up(realization=[2, 3]))
    shutil.copy(row_files(other)[0], row_files(empty)[0].parent)
    with pytest.raises(InputError, match="repeats another file's rows"):
        add()
    with pytest.raises(InputError, match="repeats another file's rows"):
        numbers(empty)
    assert [fault.kind for fault in set_aside(empty)] == ["duplicated"]
    assert numbers(empty) == [0, 1, 2, 3]


def test_one_curve_reads_no_other_curves_pages_and_a_plan_reads_none(empty, add):
    for k in (5, 50, 6):
        add(k=k, energy=[1, 3])
    for path in row_files(empty):
        if "k5-" not in path.parent.name:
            for column in ("curve", "delta", "realization", "energy"):
                spoil(path, column)
    assert (
        queries.sql(
            "select energy from delta_energy where curve = 'ppm n=100 k=5'", empty.root
        ).item()
        == 2
    )
    assert [*Ledger(empty).holdings("ppm n=100 k=50").values()] == [[range(2)]]


def test_the_audit_passes_sound_rows_and_names_a_wrong_one(python, computed, tmp_path):
    assert (
        "6 rows recomputed"
        in python("-m", "compute.run", "audit", "--rows=6", "--store", computed).stdout
    )
    rows = files.read(row_files(Store.open(computed))[0], "realizations")[:1]
    wrong = rows.set_column(
        rows.schema.get_field_index("energy"), "energy", [[rows["energy"][0].as_py() + 0.01]]
    )
    create(store := Store.at(tmp_path / "results"))
    commit_rows(Ledger(store), wrong)
    done = python("-m", "compute.run", "audit", status=1)
    assert f"realization {rows['realization'][0]}," in done.stdout
    assert done.stdout.count("should be") == done.stdout.count("energy is") == 1
