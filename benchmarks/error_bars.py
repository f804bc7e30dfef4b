"""How often the 95% interval of ΔE covers the true value, over many repeats of a small study.

On six nodes the truth is exact, and each repeat draws its graphs with their exact probabilities.
At larger sizes each repeat draws from a large pool of rows, and the truth is the whole pool's
estimate, which is itself compared with the difference of levels and with the plain mean.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import typer
from numpy.typing import NDArray

import compute
import queries
from benchmarks import six_nodes
from compute.accuracy import choose_accuracy
from compute.measures import MEASURES, Measurer
from compute.sweep import Sweep
from compute.target import PILOT_ROWS, rows_for_target
from ingest.models.ppm import PlantedPartition
from store import Store
from store.commit import create
from store.schema import REALIZATIONS

USED = ("edges", "energy", "energy_bias", "energy_slope", "slope_bias", "control_set", "controls")


@dataclass(frozen=True)
class Population:
    """The rows that each point of a curve can give, with their probabilities and the true ΔE."""

    points: tuple[PlantedPartition, ...]
    measure: str
    rows: list[pl.DataFrame]
    odds: list[NDArray[np.float64] | None]
    truth: dict[float, float]

    def draw(self, counts: NDArray[np.int64], rng: np.random.Generator) -> pl.DataFrame:
        """counts[repeat, point] rows for each repeat, which gets a curve of its own."""
        parts = []
        for point, rows, odds, count in zip(
            self.points, self.rows, self.odds, counts.T, strict=True
        ):
            parts.append(
                rows[rng.choice(len(rows), count.sum(), p=odds)].with_columns(
                    curve=pl.Series(np.repeat(np.arange(len(count)), count)).cast(str),
                    model=pl.lit(point.name),
                    n=point.n,
                    k=point.k,
                    gamma=pl.lit(None, float),
                    delta=point.delta,
                    inside_share=0.5,
                    kesten_stigum=pl.lit(None, float),
                )
            )
        return pl.concat(parts)


def enumerated(measure: str) -> Population:
    points = tuple(PlantedPartition(6, 2, delta) for delta in range(4))
    rows = []
    for point in points:
        measurer = Measurer(point, choose_accuracy(point, sought_error=1))
        measured = [MEASURES[measure](measurer, graph, "float64") for graph in six_nodes.graphs()]
        schema = pa.schema([REALIZATIONS.field(name) for name in USED])
        rows.append(pl.DataFrame(pa.Table.from_pylist(measured, schema)))
    base = six_nodes.mean_energy(points[0])
    truth = {point.delta: six_nodes.mean_energy(point) - base for point in points}
    return Population(points, measure, rows, [*map(six_nodes.probabilities, points)], truth)


def pooled(
    n: int, k: float, deltas: list[float], measure: str, size: int, store: str
) -> Population:
    points = tuple(PlantedPartition(n, k, delta) for delta in deltas)
    # A small study's arithmetic and rule are under test, so the pool is made of small studies.
    for seed in range(size // 500):
        settings = {"n": n, "k": k, "delta": deltas, "measure": measure, "realizations": 500}
        whole = compute.run_study("ppm", store=store, seed=seed, quiet=True, **settings)
    text = (
        f"select {', '.join(USED)} from realizations where curve = ? and delta = ? and measure = ?"
    )
    order = " order by seed, realization"
    rows = [queries.sql(text + order, store, [p.curve, p.delta, measure]) for p in points]
    truth = dict(whole.select("delta", "delta_energy").iter_rows())
    return Population(points, measure, rows, [None] * len(points), truth)


@contextmanager
def views() -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory() as folder:
        create(Store.at(folder))
        with queries.connect(folder) as connection:
            yield connection


def estimate(connection: duckdb.DuckDBPyConnection, rows: pl.DataFrame) -> pl.DataFrame:
    connection.register("drawn", rows)
    connection.execute("create or replace view realizations as from drawn")
    slopes = "select curve, delta, slope_se, realizations as slope_realizations from energy_slope"
    return connection.sql(f"from delta_energy left join ({slopes}) using (curve, delta)").pl()


def coverage(population: Population, found: pl.DataFrame) -> list[float]:
    """The share of repeats whose interval holds the truth, at each point but the baseline."""
    truth = pl.col("delta").replace_strict(population.truth)
    held = truth.is_between(pl.col("delta_energy_low"), pl.col("delta_energy_high"))
    shares = (
        found.filter(pl.col("delta") != 0).group_by("delta").agg(held=held.fill_null(False).mean())
    )
    return shares.sort("delta")["held"].to_list()


def with_fixed_rows(population: Population, rows: int, repeats: int) -> pl.DataFrame:
    counts = np.full((repeats, len(population.points)), rows)
    with views() as connection:
        return estimate(connection, population.draw(counts, np.random.default_rng(rows)))


def with_target(population: Population, target: float, repeats: int) -> pl.DataFrame:
    """Grow every repeat by the rule behind --target-se, until each has stopped."""
    sweep = Sweep(population.points, population.measure, "target_se", target, None)
    deltas = [point.delta for point in population.points]
    rng = np.random.default_rng(0)
    counts = np.full((repeats, len(deltas)), PILOT_ROWS)
    rows = population.draw(counts, rng)
    with views() as connection:
        while True:
            found, more = estimate(connection, rows), np.zeros_like(counts)
            for (curve,), estimates in found.group_by("curve"):
                have = counts[int(curve)]
                wanted = rows_for_target(
                    sweep, dict(zip(deltas, have, strict=True)), estimates.to_dicts()
                )
                more[int(curve)] = np.maximum([wanted[delta] for delta in deltas] - have, 0)
            if not more.any():
                return found
            counts += more
            rows = pl.concat([rows, population.draw(more, rng)])


def report(population: Population, repeats: int) -> None:
    def show(label: str, found: pl.DataFrame) -> None:
        shares = " ".join(f"{share:.1%}" for share in coverage(population, found))
        print(
            f"{population.points[0].curve:<16} {population.measure:<8} {label:<22} {shares}",
            flush=True,
        )

    for rows in (10, 50, 500):
        found = with_fixed_rows(population, rows, repeats)
        show(f"{rows} rows", found)
        if rows == 50:  # one target that the pilot may just meet, and one that takes rounds
            typical = found.filter(pl.col("delta") == population.points[-1].delta)[
                "delta_energy_se"
            ].median()
    for target in (typical, typical / 2):
        show(f"--target-se {target:.2g}", with_target(population, target, repeats))


def main(repeats: int = 1000, pool: int = 20_000, store: str = "results/error-bars") -> None:
    """The pools are kept in --store, so a second run only redoes the statistics."""
    for measure in MEASURES:
        report(enumerated(measure), repeats)
    for measure in MEASURES:
        for n, k, deltas in ((100, 5, [0, 2, 4, 6, 8]), (100, 20, [0, 4, 8, 12])):
            report(pooled(n, k, deltas, measure, pool, f"{store}/{measure}"), repeats)


if __name__ == "__main__":
    typer.run(main)
