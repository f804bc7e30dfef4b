"""Carry out some sweeps: plan them, compute them, and store their rows."""

import secrets
import warnings
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rich.console import Console

import queries
from compute.execution import progress as display
from compute.execution.placement import Placement
from compute.execution.recorder import Recorder
from compute.execution.tasks import Task
from compute.planning.pilot import Pilots
from compute.planning.planner import Planner
from compute.planning.target import forecast
from compute.studies.sweep import Sweep
from store import DEFAULT_PATH, Store
from store.commit import commit_records
from store.files import joined
from store.layout import StorePath
from store.tables import create
from store.words import counted


@dataclass(frozen=True)
class Engine:
    """Where and how to compute. `command` is what the view `runs` shows."""

    command: str
    store: StorePath = DEFAULT_PATH
    backend: str = "auto"
    workers: int | None = None
    scheduler: Any = None
    dry_run: bool = False
    quiet: bool = False

    @cached_property
    def console(self) -> Console:
        return display.console(stderr=True, quiet=self.quiet, soft_wrap=True)

    @cached_property
    def _pilots(self) -> Pilots:
        return Pilots()

    def warn(self, text: str) -> None:
        """What even a quiet run must not keep to itself."""
        if self.quiet:
            warnings.warn(text, stacklevel=3)
        self.console.print(f"Warning: {text}")

    def run(self, sweeps: list[Sweep], on_start: Callable[[], None] = lambda: None) -> None:
        """`on_start` is called once the plan is accepted and the store exists."""
        store, say = Store.at(self.store), self.console.print
        planner = Planner(store, sweeps, fresh_seed=secrets.randbelow(2**53))
        with closing(Placement(self.backend, self.workers, self.scheduler)) as placement:
            plan = planner.next_round()
            if not plan:
                say("Nothing to compute: the store already holds these rows.")
            else:
                outlook, targeted = plan, any(sweep.goal == "target_se" for sweep in sweeps)
                if targeted:
                    outlook = Planner(
                        store, [*map(forecast, sweeps)], planner.fresh_seed
                    ).next_round()
                placement.prepare(outlook + plan if targeted else plan, not self.dry_run, say)
                count = max(each.count() for each in placement.share(plan))
                self._pilots.measure(outlook or plan, 1 if self.dry_run else max(count, 1))
                for chosen, tasks in placement.share(self._pilots.timed(outlook or plan)).items():
                    say(display.describe(tasks, chosen))
                if targeted:
                    say("These counts are a forecast: the run goes on to the target.")
            if self.dry_run:
                return
            create(store)
            # Even with no plan, since `verify` may have set a record aside.
            records = [sweep.points[0].records for sweep in sweeps]
            for table in {table for each in records for table in each}:
                commit_records(store, table, joined(x[table] for x in records if table in x))
            on_start()
            if plan:
                queries.write_views(store.root)
                self._compute(planner, plan, placement)

    def _compute(self, planner: Planner, plan: list[Task], placement: Placement) -> None:
        seeds = {task.seed for task in plan if task.point.is_random and not task.extra}
        seed = seeds.pop() if len(seeds) == 1 else None
        first = next(iter(placement.share(plan)))
        facts: dict[str, Any] = {"backend": first.site.backend, "hardware": first.site.hardware}
        facts |= {"workers": first.count(), "command": self.command, "seed": seed}
        rounds = 0
        with Recorder(planner.ledgers, planner.added, **facts) as recorder:
            while plan:
                rounds += 1
                label = f"round {rounds}: " if rounds > 1 else ""
                # Extras wait for their rows, so that a kill leaves none without one.
                now = [task for task in plan if not task.extra] or plan
                for workers, tasks in placement.share(self._pilots.timed(now)).items():
                    with (
                        display.progress(self.console, tasks, label) as meter,
                        closing(workers.mailbox()) as mailbox,
                        recorder.watching(mailbox),
                        closing(workers.run(tasks, recorder.run, mailbox)) as results,
                    ):
                        for bundle, rows in results:
                            recorder.add(bundle[0].table, rows)
                            meter.advance(bundle)
                recorder.commit()
                plan = planner.next_round()
        added = counted(planner.added.total(), "graph")
        for table, name in (("statistics", "statistic value"), ("scores", "score")):
            if recorder.extras[table]:
                added += f" and {counted(recorder.extras[table], name)}"
        ending = "." if seed is None else f", with seed {seed}."
        self.console.print(f"Added {added} in {display.duration(recorder.seconds)}{ending}")
