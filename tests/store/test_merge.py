import pytest

import queries
from store import InputError, Store
from store.commit import commit_rows
from store.ledger import Ledger
from store.merge import merge
from store.tables import create

ROWS = "from realizations order by curve, delta, seed, realization"


def test_the_command_copies_a_store_whole_and_once(python, computed, tmp_path):
    assert "Added 400 rows" in python("-m", "store", "merge", computed).stdout
    assert "Added 0 rows" in python("-m", "store", "merge", computed, "results").stdout
    for text in (ROWS, "from runs"):
        assert queries.sql(text, tmp_path / "results").equals(queries.sql(text, computed))
    assert not (tmp_path / "results" / "views.sql").exists()  # another store's SQL is never taken
    python("-m", "queries", "from runs")
    assert (tmp_path / "results" / "views.sql").exists()


def test_overlapping_stores_give_their_union(empty, add, made_up, tmp_path):
    add(realization=[0, 1, 5])
    others = [Store.at(tmp_path / name) for name in "ab"]
    for other, numbers in zip(others, ([1, 2, 3], [3, 5, 9]), strict=True):
        create(other)
        commit_rows(Ledger(other), made_up(realization=numbers))
    assert merge(empty, others) == 3
    assert queries.sql(ROWS, empty.root)["realization"].to_list() == [0, 1, 2, 3, 5, 9]


def test_a_damaged_store_is_refused_before_anything_is_written(empty, add, tmp_path):
    add()
    (path,) = empty.table_files("realizations")[1:]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=path.name):
        merge(Store.at(tmp_path / "new"), [empty])
    assert not (tmp_path / "new").exists()
