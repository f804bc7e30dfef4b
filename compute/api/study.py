"""Run a study, and give its result."""

from typing import Any, NamedTuple

import polars as pl

import queries
from compute.api.options import engine_from
from compute.cavity.records import Request, Theorist
from compute.execution.engine import Engine
from compute.studies.loading import Study, load
from compute.studies.sweep import Sweep
from compute.studies.versions import resumed
from queries.catalog import summaries
from store import Store
from store.ledger import Ledger
from store.models import in_words
from store.schema import SAMPLED
from store.words import counted
lazy from compute.groups.records import keep_drawings

RESULT = """
    select
        curve, l.model, l.n, l.k, l.gamma, delta, l.realizations,
        e.* exclude (curve, model, n, k, gamma, delta, realizations)
            replace (p.threshold as threshold),
        lambda_2_abs, lambda_2_abs_se, modularity_lambda, modularity_lambda_se, axis, baseline,
        moves_below_threshold(
            l.model, curve, delta, p.threshold, e.realizations, delta_energy, delta_energy_se
        ) as moves_below
    from second_eigenvalue as l
    left join delta_energy as e using (curve, delta)
    left join (
        select curve, delta, modularity_lambda, modularity_lambda_se from modularity
    ) using (curve, delta)
    join (select curve, delta, threshold, axis, baseline from points) as p using (curve, delta)
    order by l.model, l.n, l.k, curve, delta
"""
SCORES = "select *, curve_axis(curve) as axis from detection"
ALARMS = "select curve, delta, p_value, count(*) over () from control_audit where alarm order by 3"
NO_SPECTRUM = "select count(*) from realizations where spectrum is null"


def run_study(study: Study = "quickstart", **settings: Any) -> pl.DataFrame:
    """Do what `detectability run` does, and return a row for each point of its curves.

    The columns are those of `delta_energy`, with `lambda_2_abs` and `modularity_lambda`.

    `study` is a model's name, your own model's function, a bundled study's name or a TOML file.
    `settings` are the command's options, such as `n=1000, k=[5, 10], delta="0:8:2", store="here"`,
    and override a study's own. `scheduler` may be a `distributed.Client`, and `quiet=True` silences
    the run. A dry run returns an empty frame.

    `methods` lists the names of methods to score, or functions of your own. The result is then the
    rows of `detection`, one for each point and method.
    """
    outcome = study_outcome(study, settings)
    scored = settings.get("methods") or (outcome.points.is_empty() and len(outcome.scores))
    return outcome.scores if scored else outcome.points.drop("moves_below", strict=False)


class Outcome(NamedTuple):
    """Of a study's curves: the points that have a spectrum, and the methods' scores."""

    points: pl.DataFrame
    scores: pl.DataFrame


def study_outcome(study: Study, settings: dict[str, Any]) -> Outcome:
    engine = engine_from(f"run_study({getattr(study, '__name__', str(study))!r}", settings)
    sweeps = resumed(load(study, settings), Store.at(engine.store), engine.console.print)
    with Theorist(Store.at(engine.store), map(_request, sweeps)) as theorist:
        engine.run(sweeps, on_start=theorist.start)
        if engine.dry_run:
            return Outcome(pl.DataFrame(), pl.DataFrame())
        _draw(Store.at(engine.store), [sweep for sweep in sweeps if sweep.is_drawn])
        theorist.hurry()
        result = _result(engine, sweeps)
        theorist.finish()
    if theorist.left:
        engine.console.print(
            f"The run did not wait for the theory of {counted(theorist.left, 'curve')}. "
            "To add it: detectability theory"
        )
    # The result may have been read before the theory was stored.
    names = {"delta_energy": "theory_cavity", "delta_energy_error": "theory_cavity_error"}
    for record in theorist.added:
        if names.keys() <= record.keys():
            columns = {names.get(key, key): record[key] for key in ("curve", "delta", *names)}
            result = result.update(pl.DataFrame(columns), on=["curve", "delta"])
    scored = [sweep.curve for sweep in sweeps if sweep.methods]
    scores = queries.sql(SCORES, engine.store, curves=scored) if scored else pl.DataFrame()
    return Outcome(result, scores)


def _draw(store: Store, sweeps: list[Sweep]) -> None:
    for sweep in sweeps:
        held = sorted(
            (stream.delta, stream.measure, stream.seed)
            for stream, spans in Ledger(store).holdings(sweep.curve).items()
            if stream.source == SAMPLED and stream.seed is not None and spans[0].start == 0
        )
        firsts = {delta: (measure, seed) for delta, measure, seed in held}
        keep_drawings(store, [(p, *firsts[p.delta]) for p in sweep.points if p.delta in firsts])


def _request(sweep: Sweep) -> Request:
    deltas = sorted({point.delta for point in (*sweep.points, *sweep.baselines)})
    return Request(sweep.points[0], (*deltas,), sweep.measure.has_energy)


def _result(engine: Engine, sweeps: list[Sweep]) -> pl.DataFrame:
    kept = [sweep.curve for sweep in sweeps if sweep.measure.has_spectrum]
    if kept and (bare := queries.sql(NO_SPECTRUM, engine.store, curves=kept).item()):
        rows = counted(bare, "earlier row")
        engine.console.print(f"No spectrum was kept for {rows}. For new rows, use --add.")
    curves = [sweep.curve for sweep in sweeps]
    with queries.snapshot(engine.store, curves, RESULT + ALARMS, summaries()) as views:
        for curve, delta, p, count in queries.sql(ALARMS, views)[:1].rows():
            engine.warn(
                f"The controls fail their audit at {counted(count, 'point')}, worst for "
                f"{in_words(curve)} at delta = {delta:g} (p = {p:.0e}), so ΔE may be biased "
                "there. See the view control_audit, and run `detectability audit`."
            )
        return queries.sql(RESULT, views)
