"""A large file's own sums give what its rows would."""

import json
import math

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import queries
from store import Store, files, sums
from store.commit import commit_rows
from store.compact import compact
from store.holdings import FOOTER_KEY
from store.ledger import Ledger
from store.merge import merge
from store.schema import SUMS_KEY
from store.tables import create
from store.verify import verify

VIEWS = "delta_energy", "energy_slope", "control_audit"


@pytest.fixture
def parts(made_up):
    """Rows of every kind, in two commits that share their points."""
    rng = np.random.default_rng(0)

    def rows(delta, seed, name, controls, slope):
        x = rng.normal(size=(600, controls))
        return made_up(
            delta,
            seed=seed,
            control_set=name,
            controls=x.tolist() if controls else None,
            energy=(200 - delta + x.sum(axis=1) + rng.normal(size=600)).tolist(),
            energy_bias=1e-5,
            energy_slope=rng.normal(-1, 0.1, 600).tolist() if slope else None,
            edges=rng.poisson(250, 600).tolist() if controls else None,
        )

    kinds = ("degree-v1", 12, False), ("resolvent-v1-8", 24, True), ("resolvent-v2-4", 22, True)
    return [
        files.joined(
            [made_up(0, seed=99 + part, measure="extremes", lambda_1=[1.0] * 9)]
            + [
                rows(delta, 4 * part + at, *kind)
                for delta in range(4)
                for at, kind in enumerate((*kinds, (None, 0, False))[: 4 - 3 * part])
            ]
        )
        for part in range(2)
    ]


def written(path, parts):
    create(store := Store.at(path))
    for rows in parts:
        commit_rows(Ledger(store), rows)
    return store


def summed(store):
    return queries.sql("select count(summed) from stored_realizations()", store.root).item()


def assert_alike(one, two):
    for view in VIEWS:
        found, right = (queries.sql(f"from {view}", each.root) for each in (one, two))
        assert len(right) == 4
        assert_frame_equal(found, right, rel_tol=1e-7)


def test_the_views_agree_through_a_merge_and_a_compaction(parts, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sums, "ROWS_A_POINT", math.inf)
        plain, older = (written(tmp_path / name, parts) for name in ("plain", "older"))
        compact(older)
    mixed = written(tmp_path / "mixed", parts)
    assert [summed(each) for each in (plain, older, mixed)] == [0, 0, len(parts[0])]
    assert_alike(mixed, plain)

    merge(copy := Store.at(tmp_path / "copy"), [mixed])
    compact(older)
    for store in (copy, older):
        assert summed(store) == sum(map(len, parts))
        assert verify(store) == []
        assert_alike(store, plain)


def test_wrong_sums_are_found(parts, tmp_path):
    store = written(tmp_path / "results", parts[:1])
    (path,) = store.files(store.partition("realizations", ("ppm n=100 k=5",)))
    entries, footer = files.read_sums(path, "realizations"), files.read_footer(path, "realizations")
    entries[0]["products"][0][1] += 1
    about = {FOOTER_KEY: footer.text, SUMS_KEY: json.dumps(entries)}
    pq.write_table(files.read(path, "realizations").replace_schema_metadata(about), path)
    assert [fault.kind for fault in verify(store)] == ["damaged"]


def test_a_column_joins_the_schema_before_its_first_row(parts, tmp_path):
    create(store := Store.at(tmp_path / "results"))
    path = store.schema_file("realizations")
    schema = files.read_schema(path, "realizations")
    older = pa.schema(field for field in schema if field.name != "summed")
    files.write(older.empty_table(), path, files.read_footer(path, "realizations"))
    commit_rows(Ledger(store), parts[0])
    assert files.read_schema(path, "realizations") == schema
