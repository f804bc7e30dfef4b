"""Run a study from start to end: check it, plan it, compute it, store it."""

import os
import secrets
from contextlib import closing
from typing import Any

import polars as pl
from rich.console import Console

import queries
from compute import display
from compute.planner import Planner
from compute.recorder import Recorder
from compute.study import load
from compute.target import forecast
from compute.tasks import Task
from compute.workers.placement import Placement
from store import DEFAULT_PATH, Store
from store.commit import create
from store.layout import StorePath
from store.ledger import Ledger

RESULT = """
    select
        curve, l.model, l.n, l.k, l.gamma, delta, l.realizations,
        e.* exclude (curve, model, n, k, gamma, delta, realizations),
        lambda_2_abs, lambda_2_abs_se, modularity_lambda, modularity_lambda_se
    from (from second_eigenvalue where curve in $1) as l
    left join (from delta_energy where curve in $1) as e using (curve, delta)
    left join (
        select curve, delta, modularity_lambda, modularity_lambda_se
        from modularity where curve in $1
    ) using (curve, delta)
    order by l.model, l.n, l.k, curve, delta
"""


def run_study(
    study: str | os.PathLike[str] = "quickstart",
    *,
    store: StorePath = DEFAULT_PATH,
    backend: str = "auto",
    workers: int | None = None,
    scheduler: Any = None,
    dry_run: bool = False,
    quiet: bool = False,
    command: str | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """Do what `python -m compute.run` does, and return a row for each point of its curves.

    The columns are those of `delta_energy`, with `lambda_2_abs` and `modularity_lambda`.

    `study` is a model's name, a bundled study's name or a TOML file. `settings` are the command's
    options, such as `n=1000, k=[5, 10], delta="0:8:2", target_se=0.01`, and override a study's own.
    `scheduler` is the address of a Dask scheduler, or a `distributed.Client`.
    `command` is what the view `runs` shows. A dry run returns an empty frame.
    """
    console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
    sweeps = load(study, settings)
    ledger = Ledger(Store.at(store))
    planner = Planner(ledger, sweeps, fresh_seed=secrets.randbelow(2**53))
    with closing(Placement(backend, workers, scheduler)) as placement:
        plan = planner.next_round()
        if not plan:
            console.print("Nothing to compute: the store already holds these rows.")
        else:
            outlook = Planner(ledger, [*map(forecast, sweeps)], planner.fresh_seed).next_round()
            placement.prepare(outlook + plan, wait=not dry_run, say=console.print)
            for chosen, tasks in placement.share(outlook or plan).items():
                console.print(display.describe(tasks, chosen))
            if any(sweep.goal == "target_se" for sweep in sweeps):
                console.print("These counts are a forecast: the run goes on to the target.")
        if dry_run:
            return pl.DataFrame()
        if plan:
            create(ledger.store)
            queries.write_views(ledger.store.root)
            call = f"run_study({os.fspath(study)!r}, **{settings!r})"
            _compute(planner, plan, placement, command or call, console)

    return queries.sql(RESULT, store, [sorted({sweep.curve for sweep in sweeps})])


def _compute(
    planner: Planner, plan: list[Task], placement: Placement, command: str, console: Console
) -> None:
    seeds = {task.seed for task in plan}
    seed = seeds.pop() if len(seeds) == 1 else None
    first = next(iter(placement.share(plan)))
    facts = {
        "backend": first.site.backend,
        "hardware": first.site.hardware,
        "workers": first.count(),
    }
    rounds = 0
    with Recorder(planner.ledger, planner.added, command=command, seed=seed, **facts) as recorder:
        while plan:
            rounds += 1
            for workers, tasks in placement.share(plan).items():
                with (
                    display.progress(console, tasks, f"round {rounds}: " * (rounds > 1)) as meter,
                    closing(workers.run(tasks, recorder.run)) as results,
                ):
                    for bundle, rows in results:
                        recorder.add(rows)
                        meter.advance(bundle)
            recorder.commit()
            plan = planner.next_round()
    console.print(
        f"Added {planner.added.total():,} graphs in {display.duration(recorder.seconds)}"
        + (f", with seed {seed}." if seed is not None else ".")
    )
