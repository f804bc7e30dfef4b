import os
import random
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from threadpoolctl import threadpool_limits

import compute
from compute.execution import engine
from compute.machine import ONE_THREAD
from ingest.models.ppm import PlantedPartition
from store import Store
from store.commit import commit_rows
from store.files import as_table
from store.ledger import Ledger
from store.schema import REALIZATIONS, SAMPLED
from store.tables import create

# The tests run side by side, and threads that wait by spinning would slow them many times over.
os.environ.update(ONE_THREAD)
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"  # its tests are small, and mostly compile

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """The tests' matrices are small, and BLAS threads only slow them down."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def _repeatable_seeds(request, monkeypatch):
    """A run with no seed draws one from the test's name. In another process it needs --seed."""
    draws = random.Random(request.node.name)
    monkeypatch.setattr(engine, "secrets", SimpleNamespace(randbelow=draws.randrange))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def reference():
    """Reads a table of values computed apart from the toolkit, where one is at hand."""

    def read(name):
        path = ROOT.parent / "shared" / "reference" / name
        if not path.exists():
            pytest.skip(f"{name} is not at hand")
        return pl.read_csv(path, infer_schema_length=None)

    return read


@pytest.fixture(scope="session")
def expected():
    """Gives the real files in a folder, with their exact values, where they are at hand."""

    def read(name):
        folder = (
            ROOT / "tests/ingest/readers" if name == "inputs" else ROOT.parent / "shared"
        ) / name
        if not folder.exists():
            pytest.skip(f"the files of {name} are not at hand")
        return folder, pl.read_csv(folder / "expected.csv", infer_schema_length=None).to_dicts()

    return read


@pytest.fixture
def start(tmp_path):
    """Starts `python ARGUMENTS` in the test's folder, in a group that ends with the test."""
    started = []

    def popen(*arguments, **options):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT), "COLUMNS": "120"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL} | options,
        )
        started.append(process)
        return process

    yield popen
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def wait_for():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait


@pytest.fixture
def python(start):
    """Runs `python ARGUMENTS` to its end."""

    def run(*arguments, status=0, **options):
        process = start(*arguments, **options)
        out, err = process.communicate(timeout=300)
        assert process.returncode == status, err
        assert "Traceback" not in err
        return subprocess.CompletedProcess(arguments, status, out, err)

    return run


@pytest.fixture(scope="session")
def computed(tmp_path_factory):
    """A small real store, for reading only."""
    path = tmp_path_factory.mktemp("computed")
    settings = {"n": 120, "k": [5, 20], "delta": "0:8:2", "realizations": 40, "seed": 1}
    compute.run_study("ppm", store=path, backend="cpu", quiet=True, **settings)
    return path


@pytest.fixture
def empty(tmp_path):
    store = Store.at(tmp_path / "results")
    create(store)
    return store


@pytest.fixture(scope="session")
def made_up():
    """Builds rows of one point from columns; a list has one entry a row."""

    def build(delta=0, n=100, k=5, **columns):
        count = max(
            (len(value) for value in columns.values() if isinstance(value, list)), default=1
        )
        given = {
            **{"curve": PlantedPartition(n, k, delta).curve, "model": "ppm", "n": n, "k": k},
            **{"delta": delta, "measure": "energy", "source": SAMPLED, "seed": 0, "run": "test"},
            **{"inside_share": 0.5, "nodes": n},
            **{"realization": list(range(count)), **columns},
        }
        rows = [
            {name: value[i] if isinstance(value, list) else value for name, value in given.items()}
            for i in range(count)
        ]
        return as_table(rows, REALIZATIONS)

    return build


@pytest.fixture
def add(empty, made_up):
    """Commits made-up rows to the `empty` store."""
    ledger = Ledger(empty)
    return lambda *arguments, **columns: commit_rows(ledger, made_up(*arguments, **columns))


@pytest.fixture
def stalling(tmp_path):
    """Options for a run in which each process makes a few graphs at once, and then no more."""
    (tmp_path / "mine.py").write_text(
        "import os, time, networkx\n"
        "def stalling(rng):\n"
        "    with open(f'calls-{os.getpid()}', 'a') as calls:\n"
        "        calls.write('.')\n"
        "        time.sleep(1000 if calls.tell() > 6 else 0)\n"
        "    return networkx.path_graph(9)"
    )
    return ["mine:stalling", "--realizations=120"]
