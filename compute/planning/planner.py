"""Decide which rows to compute next, from the sweeps and what the store already holds."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import queries
from compute.execution.tasks import Task
from compute.planning import cost
from compute.planning.accuracy import EXACT, choose_accuracy
from compute.planning.target import Estimate, rows_for_target
from compute.studies.sweep import Sweep
from compute.summaries.measures import MEASURES
from ingest.models import Model
from store.holdings import Holdings, Stream, difference, gaps, merged
from store.layout import Store
from store.ledger import Ledger
from store.schema import PARTITIONS, SAMPLED

ESTIMATES = """
    from delta_energy left join (
        select curve, delta, slope_se, realizations as slope_realizations from energy_slope
    ) using (curve, delta)
"""


@dataclass
class Planner:
    """Plans in rounds, since a target error is known to be met only once the rows are in."""

    store: Store
    sweeps: list[Sweep]
    fresh_seed: int
    # Rows this run has committed, by curve, delta and measure. Another writer's do not count.
    added: Counter[tuple[str, float, str]] = field(default_factory=Counter)

    @cached_property
    def ledgers(self) -> dict[str, Ledger]:
        return {table: Ledger(self.store, table) for table in PARTITIONS}

    def next_round(self) -> list[Task]:
        """Spans of rows still to compute; none when every goal is met."""
        curves = {sweep.curve for sweep in self.sweeps}
        holdings = {curve: self.ledgers["realizations"].holdings(curve) for curve in curves}
        # Planned rows count as held, so that sweeps which share a point do not both compute it.
        estimates = self._estimates()
        rows = [
            task
            for sweep in self.sweeps
            for task in self._plan(sweep, holdings[sweep.curve], estimates[sweep.curve])
        ]
        values = (self._plan_values(sweep, holdings[sweep.curve]) for sweep in self.sweeps)
        return [*rows, *dict.fromkeys(itertools.chain(*values))]

    def _plan_values(self, sweep: Sweep, holdings: Holdings) -> Iterator[Task]:
        """The extras that the sweep's points lack, for their rows of every measure and seed."""
        points = {point.delta: point for point in (*sweep.baselines, *sweep.points)}
        for extra in sweep.extras:
            held = self.ledgers[extra.table].holdings(sweep.curve, *extra.key)
            for (delta, measure, source, seed), spans in difference(holdings, held).items():
                if delta in points and source == SAMPLED and seed is not None:
                    for span in spans:
                        yield Task(points[delta], MEASURES[measure], seed, span, EXACT, extra)

    def _plan(self, sweep: Sweep, holdings: Holdings, estimates: list[Estimate]) -> Iterator[Task]:
        seed = self.fresh_seed if sweep.seed is None else sweep.seed
        rows: Counter[float] = Counter()
        numbers: dict[float, list[range]] = defaultdict(list)  # that this seed has
        for stream, spans in holdings.items():
            if stream.source == SAMPLED and sweep.counts(stream.measure):
                rows[stream.delta] += sum(map(len, spans))
                numbers[stream.delta] += spans if stream.seed == seed else []
        wanted, own = None, set(sweep.points)
        if sweep.goal == "target_se":
            wanted = rows_for_target(sweep, rows, estimates)

        for point in dict.fromkeys((*sweep.baselines, *sweep.points)):
            stream = Stream(point.delta, sweep.measure.name, SAMPLED, seed)
            held, have = holdings.get(stream, []), rows[point.delta]
            if wanted is not None:
                spans = _first_free(held, wanted[point.delta] - have)
            elif sweep.goal == "add" and point in own:
                done = self.added[point.curve, point.delta, sweep.measure.name]
                spans = _first_free(held, int(sweep.amount) - done)
            elif sweep.goal == "realizations" and sweep.seed is not None:
                spans = list(gaps(merged(numbers[point.delta]), int(sweep.amount)))
            else:
                spans = _first_free(held, int(sweep.amount) - have)

            holdings[stream] = merged([*held, *spans])
            total = have + sum(map(len, spans))
            accuracy = choose_accuracy(point, _sought_error(sweep, point, total))
            if sweep.measure.has_spectrum:  # what is made of it has no stored bound on its rounding
                accuracy = accuracy.in_float64
            for span in spans:
                yield Task(point, sweep.measure, seed, span, accuracy)

    def _estimates(self) -> dict[str, list[Estimate]]:
        """Of the curves that have a target."""
        curves = [sweep.curve for sweep in self.sweeps if sweep.goal == "target_se"]
        found: dict[str, list[Estimate]] = defaultdict(list)
        if curves and self.store.exists():
            for row in queries.sql(ESTIMATES, self.store.root, curves=curves).to_dicts():
                found[row["curve"]].append(row)
        return found


def _first_free(held: list[range], count: int) -> list[range]:
    spans = []
    for gap in gaps(held, sum(map(len, held)) + count):
        if count > 0:
            spans.append(gap[:count])
            count -= len(gap)
    return spans


def _sought_error(sweep: Sweep, point: Model, rows: int) -> float:
    if sweep.goal == "target_se":
        return sweep.amount
    return cost.noise(point, sweep.measure) / math.sqrt(max(rows, 1))
