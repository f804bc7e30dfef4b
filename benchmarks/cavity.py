"""The cavity theory against sampled trees and measured graphs, and the time that it takes."""

import math
import time

import numpy as np
import polars as pl
import typer
from numpy.typing import NDArray
from scipy.optimize import brentq

import compute
import queries
from benchmarks import error_bars
from compute.cavity import dense

app = typer.Typer(add_completion=False, help=__doc__)

VARIATION = """
    select
        curve, delta,
        sum(abs(density - theory_cavity) * (bin_high - bin_low)) / 2 as cavity,
        sum(abs(density - theory) * (bin_high - bin_low)) / 2 as semicircle
    from spectral_density group by all order by all
"""


def sampled_terms(k: float, trees: int, seed: int = 0) -> tuple[NDArray, NDArray]:
    """The coefficients of x², x³ and x⁴ in ΔE, and their errors, with no transfer operator.

    They come from the determinants of short cycles and paths whose nodes carry sampled trees.
    """
    rng = np.random.default_rng(seed)
    u, du = np.polynomial.legendre.leggauss(48)
    u, du = (u + 1) / 2, du / 2
    heights, steps = 2 * u**2 / (1 - u), 2 * u * (2 - u) / (1 - u) ** 2 * du * 2 / np.pi
    total, variance = np.zeros(3), np.zeros(3)
    for y, dy in zip(heights, steps, strict=True):
        w = np.full(trees, y / 2 + math.sqrt(y * y / 4 + k))
        for _ in range(30):  # half at a time, since a whole generation overshoots the last
            roots = np.repeat(np.arange(trees // 2), rng.poisson(k, trees // 2))
            new = y + np.bincount(roots, 1 / rng.choice(w, len(roots)), trees // 2)
            w[rng.permutation(trees)[: len(new)]] = new
        terms = _terms(w[: trees // 5 * 5].reshape(-1, 5))
        total += dy * terms.mean(axis=1)
        variance += dy**2 * terms.var(axis=1) / terms.shape[1]
    return total, np.sqrt(variance)


def _terms(w: NDArray) -> NDArray:
    def log_det(w: NDArray, closed: bool = False) -> NDArray:
        size = w.shape[1]
        edges = np.eye(size, k=1) + closed * np.eye(size, k=size - 1)
        return np.linalg.slogdet(1j * w[:, :, None] * np.eye(size) - edges - edges.T)[1]

    def last_node(w: NDArray) -> NDArray:
        return log_det(w) - log_det(w[:, :-1])

    def path(length: int) -> NDArray:
        """d_(ℓ+1) - d_ℓ, on the same trees."""
        return last_node(w[:, : length + 1]) - last_node(w[:, 1 : length + 1])

    def cycle(length: int) -> NDArray:
        """c_ℓ - ℓ d_ℓ, with d_ℓ from each way to cut the cycle open."""
        cuts = (np.roll(w[:, :length], turn, axis=1) for turn in range(length))
        return log_det(w[:, :length], closed=True) - sum(map(last_node, cuts))

    return np.array([-path(2) / 2, cycle(3) / 6 - path(3) / 2, cycle(4) / 8 - path(4) / 2])


def predicted_terms(k: float) -> tuple[NDArray, NDArray]:
    """With the most that the theory's stated numerical error would allow each to be out."""
    x = np.linspace(-0.2, 0.2, 13) * min(k, 1)
    found = compute.predict("ppm", k=k, delta=(2 * x).round(9).tolist())
    terms = np.polynomial.polynomial.polyfit(x, found["delta_energy"].to_numpy(), 8)[2:5]
    return terms, found["delta_energy_error"].max() / x[-1] ** np.arange(2, 5)


@app.command()
def series(trees: int = 20_000, populations: int = 12) -> None:
    """The first terms in x, beside those from sampled trees.

    A population's trees share their branches, so the error comes from the populations' scatter.
    """
    for k in (0.5, 2, 5):
        found = [sampled_terms(k, trees, seed)[0] for seed in range(populations)]
        sampled = np.mean(found, axis=0), np.std(found, axis=0, ddof=1) / math.sqrt(populations)
        for term, a, error, b, se in zip("²³⁴", *predicted_terms(k), *sampled, strict=True):
            print(f"k = {k}, x{term}: {a:.5f} ± {error:.5f} against {b:.5f} ± {se:.5f}", flush=True)


@app.command()
def signs() -> None:
    """Where ΔE changes sign, and the size of its largest value before that."""

    def at(k: float, delta: float) -> float:
        return compute.predict("ppm", k=round(k, 9), delta=round(delta, 8))["delta_energy"].item()

    places = {
        "k_ab = 0": (lambda k: at(k, 2 * k - 1e-7), 2, 4),
        "the threshold": (lambda k: at(k, 2 * math.sqrt(k)), 3, 8),
    }
    for name, (value, low, high) in places.items():
        print(f"At {name}, ΔE is negative from k = {brentq(value, low, high, xtol=0.002):.2f}")
    curves = compute.predict("ppm", k=[5, 10, 20, 50], delta="0.1:5:0.02")
    print(
        curves.group_by("k", maintain_order=True).agg(
            peak=pl.col("delta_energy").max(),
            at=pl.col("delta").get(pl.col("delta_energy").arg_max()),
            negative_from=pl.col("delta").filter(pl.col("delta_energy") < 0).min(),
        )
    )


@app.command()
def speed() -> None:
    """A curve of 100 points at n = 10,000, on one core."""
    compute.predict("regular", k=6, delta=0)
    for k in (0.05, 1, 2.7, 5, 50, 1000):
        start = time.perf_counter()
        compute.predict("ppm", n=10_000, k=k, delta=np.linspace(-k, 2 * k, 100).round(9).tolist())
        print(f"k = {k}: {time.perf_counter() - start:.2f} s")


@app.command()
def density(store: str = "results/density") -> None:
    """The total variation between the measured bins and each theory's, at n = 2000."""
    settings = {"n": 2000, "k": [2, 5], "delta": [0, 3], "measure": "energy", "realizations": 100}
    compute.run_study("ppm", seed=1, store=store, quiet=True, **settings)
    print(queries.sql(VARIATION, store))


@app.command()
def coverage(repeats: int = 20, n: int = 1000, store: str = "results/coverage") -> None:
    """How often independent studies of 40 graphs a point have the theory in their 95% interval."""
    for k, deltas in ((5, [0, 2, 4, 6]), (2, [0, 1, 2, 3])):
        for seed in range(repeats):
            settings = {"n": n, "k": k, "delta": deltas, "realizations": 40, "seed": seed}
            pooled = compute.run_study("ppm", store=store, quiet=True, **settings)
        rows = queries.sql("from realizations where k = ? and n = ?", store, [k, n])
        with error_bars.views() as connection:
            found = error_bars.estimate(
                connection, rows.with_columns(curve=pl.col("seed").cast(str))
            )
        truth = dict(pooled.select("delta", "theory_cavity").rows())
        # The theory's own error in 1/n is taken as the term in 1/k that it leaves out at this k.
        x = np.array(deltas) / 2
        own = dict(
            zip(deltas, abs(dense.shift(n, k, x, 2, True) - dense.shift(n, k, x, 2)), strict=True)
        )
        found = found.filter(pl.col("delta") != 0)
        theory, slack = (pl.col("delta").replace_strict(each) for each in (truth, own))
        low, high = pl.col("delta_energy_low"), pl.col("delta_energy_high")
        held = found.select(
            bare=theory.is_between(low, high).mean(),
            allowing=theory.is_between(low - slack, high + slack).mean(),
        )
        z = (pooled["delta_energy"] - pooled["theory_cavity"]) / pooled["delta_energy_se"]
        print(f"k = {k}: of {len(found)} intervals, {held.row(0, named=True)}")
        print(f"  z of all the graphs together: {z[1:].round(1).to_list()}")


if __name__ == "__main__":
    app()
