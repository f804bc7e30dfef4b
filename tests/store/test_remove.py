import itertools
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import queries
from store import InputError, Store
from store.remove import removals, remove, restore, select
from store.verify import verify

WHERE = "model = 'ppm' and realization % 2 = 0 or n = 26"


@pytest.fixture
def store(tmp_path):
    return Store.open(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "results"))


def rows(store, where="true"):
    views = "realizations", "statistic_values"
    return [queries.sql(f"from {v} where {where} order by all", store.root).rows() for v in views]


def test_the_command_shows_asks_removes_and_restores(store, python, start):
    before, others = rows(store), rows(store, f"not ({WHERE})")
    command = "-m", "store", "remove", "--where", WHERE
    refused = python(*command, status=2)
    assert "planted partition, n = 12, k = 4" in refused.stdout
    assert (rows(store), store.version()) == (before, 1)

    said, _ = start(*command, stdin=subprocess.PIPE).communicate("y\n")
    assert f"Removed {len(before[0]) - len(others[0])} rows" in said
    assert (rows(store), verify(store)) == (others, [])
    assert len(others[1]) < len(before[1])
    assert "Restored" in python("-m", "store", "restore").stdout
    assert (rows(store), verify(store), removals(store)) == (before, [], [])


@pytest.mark.parametrize(
    "where", ["energy > 1", "k = ", "true; select 1", "curve in (from 'a.csv')"]
)
def test_a_bad_condition(store, where):
    with pytest.raises(InputError, match="Give a condition on curve, delta"):
        select(store, where)


def test_a_removal_cut_off_at_any_step_loses_no_row(store, tmp_path, monkeypatch):
    before, (chosen, _) = rows(store), select(store, WHERE)
    for steps in itertools.count(12, 3):
        copy, left = Store(shutil.copytree(store.root, tmp_path / str(steps))), iter(range(steps))

        def mortal(path, target, rename=Path.replace, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return rename(path, target)

        done = False
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", mortal)
            done = remove(copy, chosen)
        if removals(copy):
            restore(copy)
        assert (rows(copy), verify(copy)) == (before, [])
        if done:
            break
    assert steps > 16


def test_what_is_set_aside_is_a_whole_store(store):
    before = queries.sql("select network, nulls from networks", store.root)
    aside = Store.open(remove(store, select(store, "true").rows))
    assert verify(aside) == []
    assert queries.sql("select network, nulls from networks", aside.root).equals(before)
    assert rows(store) == [[], []]
