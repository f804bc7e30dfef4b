"""Run a study from start to end: check it, plan it, compute it, store it."""

import os
import secrets
from contextlib import closing
from typing import Any

import polars as pl
from rich.console import Console

import queries
from compute import display, machine, pool, values
from compute.planner import Planner
from compute.recorder import Recorder
from compute.study import load
from compute.target import forecast
from compute.tasks import Task
from store import DEFAULT_PATH, Store
from store.commit import create
from store.layout import StorePath
from store.ledger import Ledger

MAX_WORKERS = 4096


def run_study(
    study: str | os.PathLike[str] = "quickstart",
    *,
    store: StorePath = DEFAULT_PATH,
    workers: int | None = None,
    dry_run: bool = False,
    quiet: bool = False,
    command: str | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """Do what `python -m compute.run` does, and return `delta_energy` for the study's curves.

    `study` is a model's name, a bundled study's name or a TOML file. `settings` are the command's
    options, such as `n=1000, k=[5, 10], delta="0:8:2", target_se=0.01`, and override a study's own.
    `command` is what the view `runs` shows. A dry run returns an empty frame.
    """
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
    sweeps = load(study, settings)
    if workers is None:
        workers = machine.usable_cores()
    workers = values.whole("workers", workers, 1, MAX_WORKERS)
    ledger = Ledger(Store.at(store))
    planner = Planner(ledger, sweeps, fresh_seed=secrets.randbelow(2**53))

    plan = planner.next_round()
    if not plan:
        console.print("Nothing to compute: the store already holds these rows.")
    else:
        outlook = Planner(ledger, [*map(forecast, sweeps)], planner.fresh_seed).next_round() or plan
        workers = _fit_workers(workers, outlook)
        console.print(display.describe(outlook, workers))
        if any(sweep.goal == "target_se" for sweep in sweeps):
            console.print("These counts are a forecast: the run goes on until the target is met.")
    if dry_run:
        return pl.DataFrame()

    if plan:
        create(ledger.store)
        queries.write_views(ledger.store.root)
        call = f"run_study({os.fspath(study)!r}, **{settings!r})"
        _compute(planner, plan, workers, command or call, console)
    curves = sorted({sweep.baseline.curve for sweep in sweeps})
    marks = ", ".join("?" * len(curves))
    return queries.sql(f"from delta_energy where curve in ({marks})", store, curves)


def _fit_workers(asked: int, plan: list[Task]) -> int:
    fitting = machine.usable_memory() // max(
        machine.worker_bytes(task.point.n, task.point.k) for task in plan
    )
    return max(1, min(asked, int(fitting), display.graphs_in(plan)))


def _compute(
    planner: Planner, plan: list[Task], workers: int, command: str, console: Console
) -> None:
    seeds = {task.seed for task in plan}
    seed = seeds.pop() if len(seeds) == 1 else None
    rounds = 0
    with Recorder(
        planner.ledger, planner.added, command=command, seed=seed, workers=workers
    ) as recorder:
        while plan:
            rounds += 1
            with (
                display.progress(console, plan, f"round {rounds}: " * (rounds > 1)) as meter,
                closing(pool.results(pool.split(plan), recorder.run, workers)) as results,
            ):
                for task, rows in results:
                    recorder.add(rows)
                    meter.advance(task)
            recorder.commit()
            plan = planner.next_round()
    console.print(
        f"Added {planner.added.total():,} graphs in {display.duration(recorder.seconds)}"
        + (f", with seed {seed}." if seed is not None else ".")
    )
