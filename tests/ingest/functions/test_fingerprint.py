"""What counts as a change to a user's function."""

import itertools
import linecache
import sys
from importlib import import_module, invalidate_caches

import numpy as np
import pytest

from ingest.functions.user import UserFunction
from store import InputError

MINE = """
import dataclasses, functools
import space.settings
from space import settings

@dataclasses.dataclass
class Shape:
    sides: int = 3

    @functools.cached_property
    def corners(self):
        return self.sides + 1

def helper(module):
    return module.DEGREE

def f(rng: object, n=10):
    'A docstring.'
    return helper(settings) + space.settings.SIZE + Shape().corners + len(f"{n!r:>5}")
"""
SETTINGS = "DEGREE = 4\nSIZE = 5\nUNUSED = 6\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    folders = itertools.count()

    def function(mine=MINE, settings=SETTINGS):
        (folder := tmp_path / str(next(folders))).joinpath("space").mkdir(parents=True)
        (folder / "mine.py").write_text(mine)
        (folder / "space/settings.py").write_text(settings)
        for name in ("mine", "space", "space.settings"):
            sys.modules.pop(name, None)
        monkeypatch.syspath_prepend(folder)
        invalidate_caches()
        return import_module("mine").f

    yield function
    for name in ("mine", "space", "space.settings"):
        sys.modules.pop(name, None)


def code(function):
    return UserFunction.of(function).code


def test_only_what_it_reaches_counts(load):
    first = code(load())
    same = [
        {"mine": "# A comment\nOTHER = 1\n" + MINE.replace("A docstring", "Another")},
        {"mine": MINE.replace("rng: object, ", "\n    rng,\n") + "f.axis, f.baseline = 'n', 3"},
        {"settings": SETTINGS.replace("6", "7") + "def more(): pass"},
    ]
    other = [
        {"settings": SETTINGS.replace("4", "8")},
        {"settings": SETTINGS.replace("5", "8")},
        *({"mine": MINE.replace(*edit)} for edit in (("= 3", "= 4"), ("+ 1", "+ 2"), ("10", "11"))),
    ]
    assert {code(load(**each)) for each in same} == {first}
    assert len({first, *(code(load(**each)) for each in other)}) == 1 + len(other)


def test_a_name_that_is_worked_out_as_it_runs(load):
    mine = MINE.replace("module.DEGREE", "getattr(module, 'deg'.upper() + 'REE')")
    assert code(load(mine)) != code(load(mine, SETTINGS.replace("4", "8")))


def test_the_hash_is_the_same_on_every_python(load):
    assert code(load()) == "d30b729d46f04296"


def test_a_file_edited_after_its_import_does_not_speak_for_the_old_code(load):
    edited, stale = MINE.replace("+ Shape", "- Shape"), load()
    with open(stale.__code__.co_filename, "w") as file:  # noqa: PTH123
        file.write(edited)
    linecache.clearcache()
    assert code(stale) != code(load(edited))


def test_a_wrappers_own_settings_count(load):
    mine = MINE + "helper = functools.update_wrapper(functools.partial(helper, x=1), helper)"
    assert code(load(mine)) != code(load(mine.replace("x=1", "x=2")))


def test_the_global_generators_state_does_not_count(load):
    function = load("import scipy.stats\nD = scipy.stats.poisson(3)\ndef f(rng): return D.rvs(2)")
    before = code(function)
    np.random.random()
    assert code(function) == before


def test_files_of_one_name_are_told_apart(load, tmp_path):
    load(), load(settings=SETTINGS.replace("4", "8"))
    results = [UserFunction.of(f"{tmp_path}/{folder}/mine.py:f")(None) for folder in (0, 1, 0)]
    assert results == [18, 22, 18]
    with pytest.raises(InputError, match="There is no file"):
        UserFunction.of(f"{tmp_path}/nowhere/mine.py:f")
