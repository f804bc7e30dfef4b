"""How often the 95% interval of ΔE covers the true value, over many repeats of a small study.

On six nodes the truth is exact, and each repeat draws its graphs with their exact probabilities.
At larger sizes each repeat draws from a large pool of rows. The pool is shifted by its own sampling
error, so that its controls have mean zero and its levels agree with its slopes. Its ΔE is then
exact.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import numpy as np
import polars as pl
import typer
from numpy.typing import NDArray

import compute
import queries
from benchmarks import six_nodes
from compute.planning.accuracy import choose_accuracy
from compute.planning.planner import ESTIMATES
from compute.planning.target import pilot_rows, rows_for_target
from compute.studies.sweep import Sweep
from compute.summaries.measures import MEASURES
from ingest.models.ppm import PlantedPartition
from store import Store
from store.files import as_table
from store.schema import REAL
from store.tables import create

USED = ("edges", "energy", "energy_bias", "energy_slope", "slope_bias", "control_set", "controls")
STUDY_ROWS = 500
SLOPE = {"energy_slope": REAL, "slope_bias": REAL}

# n, k and the step in delta
CURVES = [
    (100, 0.05, 0.025),
    (100, 0.1, 0.05),
    (100, 0.5, 0.25),
    (100, 5, 2),
    (100, 98, -1),
    (20, 18, -1),
]
# The same, and the number of points
TAILS = [(500, 5, 2, 5), (200, 5, 0.75, 11), (200, 20, 2, 10)]

app = typer.Typer()


@dataclass(frozen=True)
class Population:
    """The rows that each point of a curve can give, with their probabilities and the true ΔE."""

    points: tuple[PlantedPartition, ...]
    measure: str
    rows: list[pl.DataFrame]
    probabilities: list[NDArray[np.float64] | None]
    truth: dict[float, float]

    def sweep(self, target: float) -> Sweep:
        return Sweep(self.points, MEASURES[self.measure], "target_se", target, None)

    def draw(self, counts: NDArray[np.int64], rng: np.random.Generator) -> pl.DataFrame:
        """counts[repeat, point] rows for each repeat, which gets a curve of its own."""
        parts = []
        for point, rows, probabilities, count in zip(
            self.points, self.rows, self.probabilities, counts.T, strict=True
        ):
            curves = pl.Series(np.repeat(np.arange(len(count)), count)).cast(str)
            drawn = rows[rng.choice(len(rows), count.sum(), p=probabilities)]
            parts.append(_at(point, drawn).with_columns(curve=curves))
        return pl.concat(parts)


def enumerated(measure: str, k: float = 2, step: float = 1) -> Population:
    points = tuple(PlantedPartition(6, k, step * at) for at in range(4))
    rows = []
    for point in points:
        accuracy = choose_accuracy(point, sought_error=1)
        measured = [MEASURES[measure].of(graph, point, accuracy, 1) for graph in six_nodes.graphs()]
        rows.append(
            pl.DataFrame(as_table(measured, MEASURES[measure].columns | SLOPE)).select(USED)
        )
    base = six_nodes.mean_energy(points[0])
    truth = {point.delta: six_nodes.mean_energy(point) - base for point in points}
    return Population(points, measure, rows, [*map(six_nodes.probabilities, points)], truth)


def pooled(
    n: int, k: float, deltas: list[float], measure: str, size: int, store: str
) -> Population:
    # A store with many rows gets finer arithmetic and a finer rule in y. A small study's are under
    # test, so the pool is made of small studies, each in a store of its own.
    settings = {"n": n, "k": k, "delta": deltas, "measure": measure, "realizations": STUDY_ROWS}
    stores = [f"{store}/{seed}" for seed in range(size // STUDY_ROWS)]
    for seed, each in enumerate(stores):
        compute.run_study("ppm", store=each, seed=seed, quiet=True, **settings)
    points = tuple(PlantedPartition(n, k, delta) for delta in deltas)
    text = f"select delta, {', '.join(USED)} from realizations order by realization"
    pool = pl.concat(queries.sql(text, each, curves=[points[0].curve]) for each in stores)
    rows = [pool.filter(delta=point.delta).drop("delta") for point in points]
    assert all(each["control_set"].n_unique() == 1 for each in rows), "it is centred as one set"
    return centred(points, measure, rows)


def centred(
    points: tuple[PlantedPartition, ...], measure: str, rows: list[pl.DataFrame]
) -> Population:
    def shifted(pool: pl.DataFrame, energy: float) -> pl.DataFrame:
        controls = np.array(pool["controls"].to_list())
        return pool.with_columns(
            energy=pl.col("energy") - pl.col("energy").mean() + energy,
            controls=pl.Series(controls - controls.mean(axis=0)).arr.to_list(),
        )

    level = rows[0]["energy"].mean()
    pools = [_at(point, shifted(pool, level)) for point, pool in zip(points, rows, strict=True)]
    with views() as connection:
        estimate(connection, pl.concat(pools).with_columns(curve=pl.lit("pool")))
        text = "select delta, ifnull(delta_energy_integrated, 0) from energy_slope"
        truth = {point.delta: 0.0 for point in points} | dict(connection.sql(text).fetchall())
    rows = [shifted(pool, level + truth[p.delta]) for p, pool in zip(points, rows, strict=True)]
    return Population(points, measure, rows, [None] * len(points), truth)


def _at(point: PlantedPartition, rows: pl.DataFrame) -> pl.DataFrame:
    nothing = dict.fromkeys(("gamma", "kesten_stigum"), pl.lit(None, float))
    where = {"n": point.n, "k": point.k, "delta": point.delta, "inside_share": 0.5}
    return rows.with_columns(model=pl.lit(point.name), **where, **nothing)


@contextmanager
def views() -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory() as folder:
        create(Store.at(folder))
        with queries.connect(folder) as connection:
            yield connection


def estimate(connection: duckdb.DuckDBPyConnection, rows: pl.DataFrame) -> pl.DataFrame:
    connection.register("drawn", rows)
    connection.execute(
        "create or replace macro stored_realizations() as table select *, null as summed from drawn"
    )
    alarms = "select curve, delta, alarm from control_audit"
    return connection.sql(f"from ({ESTIMATES}) left join ({alarms}) using (curve, delta)").pl()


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
    sweep = population.sweep(target)
    deltas = [point.delta for point in population.points]
    rng = np.random.default_rng(0)
    counts = np.full((repeats, len(deltas)), pilot_rows(sweep))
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
            f"{population.points[0].curve:<16} {population.measure:<8} {label:<22} {shares}"
            f"  {found['alarm'].sum()} alarms",
            flush=True,
        )

    for rows in (10, 40, 200, 2000):
        found = with_fixed_rows(population, rows, repeats)
        show(f"{rows} rows", found)
        # One target that the pilot may just meet, and one that takes rounds.
        if rows == max(pilot_rows(population.sweep(1)), 40):
            typical = found.filter(pl.col("delta") == population.points[-1].delta)[
                "delta_energy_se"
            ].median()
    for target in (typical, typical / 2):
        show(f"--target-se {target:.2g}", with_target(population, target, repeats))


def misses(population: Population, found: pl.DataFrame) -> tuple[float, float]:
    """The shares of the estimates that are over three errors too low, and too high."""
    found = found.filter(pl.col("delta") != 0)
    truth = found["delta"].replace_strict(population.truth)
    z = (found["delta_energy"] - truth) / found["delta_energy_se"]
    return (z < -3).mean(), (z > 3).mean()


@app.command()
def tails(repeats: int = 2000, pool: int = 3000, store: str = "results/error-bars") -> None:
    """Where a skewed slope would show: at the fewest rows on which --target-se may stop."""
    for n, k, step, count in TAILS:
        deltas = [float(step * at) for at in range(count)]
        population = pooled(n, k, deltas, "precise", pool, f"{store}/precise")
        rows = pilot_rows(population.sweep(1))
        found = with_fixed_rows(population, rows, repeats)
        shares, (low, high) = coverage(population, found), misses(population, found)
        print(
            f"n={n} k={k}, {count} points of {rows} rows: covers {min(shares):.1%} to "
            f"{max(shares):.1%}; over three errors low {low:.2%}, high {high:.2%}",
            flush=True,
        )


@app.command()
def corners(repeats: int = 500, pool: int = 4000, store: str = "results/error-bars") -> None:
    """From forests to nearly complete graphs. The pools are kept in --store for the next run."""
    for measure in ("energy", "precise"):
        for k, step in ((2, 1), (4, -1)):
            report(enumerated(measure, k, step), repeats)
    for measure in ("energy", "precise"):
        for n, k, step in CURVES:
            deltas = [round(step * at, 9) + 0.0 for at in range(4)]
            report(pooled(n, k, deltas, measure, pool, f"{store}/{measure}"), repeats)


if __name__ == "__main__":
    app()
