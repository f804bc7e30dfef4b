"""The store at the paper's scale: writing, and `delta_energy` beside a lazy polars script.

The rows are synthetic: real rows of the measure `energy`, with noise in each measured number.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import typer

import compute
from benchmarks import timing
from store import Store, files
from store.commit import commit_rows
from store.files import REAL, REALS
from store.ledger import Ledger
from store.tables import create

CURVES, BATCH = 20, 500_000
QUERY = "import queries, sys; queries.sql(sys.argv[2], sys.argv[1])"
POLARS = """
import itertools, sys, polars as pl
x = [pl.lit(1.0), *(pl.col("controls").list.get(i) for i in range(12)), pl.col("energy")]
rows = pl.scan_parquet(sys.argv[1] + "/realizations/*/*.parquet").select(
    "curve", "delta", "control_set", "edges", "energy_bias",
    *(v.alias(f"x{i}") for i, v in enumerate(x))
)
pairs = itertools.combinations_with_replacement(range(len(x)), 2)
sums = [(pl.col(f"x{i}") * pl.col(f"x{j}")).sum().alias(f"{i} {j}") for i, j in pairs]
others = pl.col("edges").var(), pl.col("energy_bias").mean()
rows.group_by("curve", "delta", "control_set").agg(*others, *sums).collect(engine="streaming")
"""


def real_rows(folder: Path, measure: str) -> pa.Table:
    settings = {"n": 200, "k": 5, "delta": "0:8:2", "realizations": 400, "seed": 1}
    compute.run_study("ppm", measure=measure, store=folder, quiet=True, **settings)
    paths = Store.open(folder).table_files("realizations")
    rows = pa.concat_tables(files.read(path, "realizations") for path in paths)
    return rows.filter(rows["node_found"].is_null())


def synthetic(rows: pa.Table, count: int) -> pa.Table:
    rng = np.random.default_rng(0)
    rows = rows.take(rng.integers(len(rows), size=count)).sort_by("delta").combine_chunks()
    for at, field in enumerate(rows.schema):
        column = rows[at].chunk(0)
        if (
            field.type in (REAL, REALS)
            and field.name not in files.SETTINGS
            and not column.null_count
        ):
            values = (column.values if field.type == REALS else column).to_numpy()
            noisy = pa.array(values * rng.normal(1, 1e-6, len(values)))
            column = (
                pa.ListArray.from_arrays(column.offsets, noisy, field.type)
                if field.type == REALS
                else noisy
            )
            rows = rows.set_column(at, field, column)
    return rows.set_column(
        rows.schema.get_field_index("realization"), rows.field("realization"), [np.arange(count)]
    )


def append(ledger: Ledger, rows: pa.Table, batches: range) -> float:
    """The seconds spent in commits. Each is of two curves, as a run's or a merge's may be."""
    seconds = 0.0
    for batch in batches:
        curve = pa.array(
            [f"ppm n={1000 + 2 * ((2 * batch + half) % CURVES)} k=5" for half in (0, 1)]
        )
        keyed = rows.set_column(0, rows.field(0), curve.take(np.arange(len(rows)) * 2 // len(rows)))
        keyed = keyed.set_column(
            rows.schema.get_field_index("seed"), rows.field("seed"), [np.full(len(rows), batch)]
        )
        start = time.perf_counter()
        commit_rows(ledger, keyed)
        seconds += time.perf_counter() - start
    return seconds


def stored_bytes(store: Store) -> int:
    return sum(path.stat().st_size for path in store.table_files("realizations"))


def main(rows: int = 10**8, folder: Path | None = None) -> None:
    """It needs about 350 bytes of disk a row, in --folder."""
    with tempfile.TemporaryDirectory(dir=folder) as top:
        for measure in ("extremes", "precise", "energy"):
            batch = synthetic(real_rows(Path(top, f"real-{measure}"), measure), BATCH)
            create(store := Store.at(Path(top, measure)))
            seconds = append(ledger := Ledger(store), batch, range(2))
            rate, size = 2 * BATCH / seconds, stored_bytes(store) / (2 * BATCH)
            print(
                f"{measure}: writes {rate:,.0f} rows a second, {size:.0f} bytes a row", flush=True
            )

        done = 2
        for total in (rows // 10, rows):
            if more := range(done, done := max(total // BATCH, done)):
                print(
                    f"writes {len(more) * BATCH / append(ledger, batch, more):,.0f} rows a second"
                )
            ours = timing.python("-c", QUERY, store.root, "from delta_energy")
            theirs = timing.python("-c", POLARS, store.root)
            memory = f"{ours.gigabytes:.2f} GB against {theirs.gigabytes:.2f}"
            timing.show(
                f"delta_energy, {done * BATCH:,} rows",
                ours.seconds,
                "polars",
                theirs.seconds,
                memory,
            )
        one = timing.python(
            "-c", QUERY, store.root, "from delta_energy where curve = 'ppm n=1000 k=5'"
        )
        plan = timing.best(lambda: Ledger(store).holdings("ppm n=1000 k=5"))
        print(
            f"one curve of {CURVES}: {one.seconds:.1f} s; planning to append: {1e3 * plan:.0f} ms"
        )


if __name__ == "__main__":
    typer.run(main)
