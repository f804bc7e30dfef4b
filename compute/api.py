"""What the command does, from Python: run a study, test a network, or fill in a store."""

import itertools
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import queries
from compute.cavity.records import Request, Theorist
from compute.execution.engine import Engine
from compute.groups.find import READING, Search
from compute.groups.records import keep_drawings, keep_groups
from compute.groups.result import Groups
from compute.studies import values
from compute.studies.loading import Study, load
from compute.studies.sweep import MAX_ROWS, Sweep, methods_of, statistics_of
from compute.studies.versions import resumed
from compute.summaries.measures import ENERGY, EXTREMES
from ingest.functions.user import UserFunction
from ingest.models import MODELS
from ingest.models.nulls import Null, Observed
from ingest.readers.objects import as_network
from ingest.rows import can_replay, point_on
from store import InputError, Store
from store.curves import read_settings
from store.errors import FileError, unknown
from store.layout import DEFAULT_PATH, StorePath
from store.ledger import Ledger
from store.schema import SAMPLED
from store.tables import create
from store.words import counted

RESULT = """
    select
        curve, l.model, l.n, l.k, l.gamma, delta, l.realizations,
        e.* exclude (curve, model, n, k, gamma, delta, realizations),
        lambda_2_abs, lambda_2_abs_se, modularity_lambda, modularity_lambda_se, axis, baseline
    from second_eigenvalue as l
    left join delta_energy as e using (curve, delta)
    left join (
        select curve, delta, modularity_lambda, modularity_lambda_se from modularity
    ) using (curve, delta)
    join (select curve, delta, axis, baseline from points) using (curve, delta)
    order by l.model, l.n, l.k, curve, delta
"""
SCORES = "select *, curve_axis(curve) as axis from detection"
NULL_MEASURES = {each.name: each for each in (EXTREMES, ENERGY)}
ENERGY_EDGES = 100_000  # in a larger network, the nulls' energies would take most of the time
ALARMS = "select curve, delta, p_value, count(*) over () from control_audit where alarm order by 3"
NO_SPECTRUM = "select count(*) from realizations where spectrum is null"


def _engine(call: str, options: dict[str, Any]) -> Engine:
    """Take the options that say where and how to compute out of `options`."""
    own = {field.name: options.pop(field.name) for field in fields(Engine) if field.name in options}
    own.setdefault("command", f"{call}, **{options!r:.500})")
    return Engine(**own)


def _require_none_left(options: dict[str, Any]) -> None:
    for key in options:
        raise unknown("option", key, [field.name for field in fields(Engine)])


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
    return outcome.scores if scored else outcome.points


class Outcome(NamedTuple):
    """Of a study's curves: the points that have a spectrum, and the methods' scores."""

    points: pl.DataFrame
    scores: pl.DataFrame


def study_outcome(study: Study, settings: dict[str, Any]) -> Outcome:
    engine = _engine(f"run_study({getattr(study, '__name__', str(study))!r}", settings)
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
        engine.console.print(f"{bare:,} earlier rows have no spectrum. For new rows, use --add.")
    curves = [sweep.curve for sweep in sweeps]
    with queries.snapshot(engine.store, curves, RESULT + ALARMS, ["_fits"]) as views:
        for curve, delta, p, count in queries.sql(ALARMS, views)[:1].rows():
            engine.warn(
                f"The controls fail their audit at {counted(count, 'point')}, worst on {curve} at "
                f"delta = {delta:g} (p = {p:.0e}), so ΔE may be biased there. See the view "
                "control_audit, and check the rows with `detectability audit`."
            )
        return queries.sql(RESULT, views)


def run_network(
    network: Any,
    labels: Any = None,
    *,
    groups: int | str | None = None,
    method: Any = "auto",
    nulls: int | str = 100,
    null: str | None = None,
    measure: str | None = None,
    seed: int | str | None = None,
    weighted: bool = False,
    weight: str | None = None,
    largest_component: bool = False,
    on_groups: Callable[[Groups], None] = lambda _: None,
    **options: Any,
) -> pl.DataFrame:
    """Find a network's groups, test it against nulls, store it, and return its row of `networks`.

    `network` is a file, what `ingest.read_network` gave, a matrix, or a networkx or igraph graph,
    whose edge attribute `weight` is then used. `options` are those of `read_network` for a file,
    and those of `run_study`. `on_groups` is given the groups, before any null is made.
    """
    reading = {name: options.pop(name) for name in READING if name in options}
    engine = _engine(f"run_network({getattr(network, 'name', str(network))!r:.200}", options)
    _require_none_left(options)
    count = values.whole("nulls", nulls, 0, MAX_ROWS)
    seed = None if seed is None else values.whole("seed", seed, 0)
    if measure not in (None, *NULL_MEASURES):
        raise unknown("measure for nulls", measure, NULL_MEASURES)
    search = Search.of(groups, method, seed)
    try:
        network = as_network(network, labels, weighted, weight, largest_component, **reading)
        model = Null(network, null)
        for note in network.notes:
            engine.console.print(note)
        found = None if engine.dry_run or not network.edges else search.on(network)
    except (InputError, PermissionError) as error:
        raise FileError(str(error)) from None
    if found:
        on_groups(found)
    usual = ENERGY if network.edges <= ENERGY_EDGES else EXTREMES
    observed = Sweep((Observed(network),), ENERGY, "realizations", 1, seed=0)
    sweeps = [
        observed,
        Sweep((model,), NULL_MEASURES[measure] if measure else usual, "realizations", count, seed),
    ]
    engine.run(
        sweeps, on_start=lambda: keep_groups(Store.at(engine.store), found) if found else None
    )
    if engine.dry_run:
        return pl.DataFrame()
    text = "from networks where id = $1 order by null_model is not distinct from $2 desc limit 1"
    return queries.sql(text, engine.store, [network.id, model.kind], [observed.curve, model.curve])


def add_statistic(statistics: Any, models: Any = (), **options: Any) -> pl.DataFrame:
    """Fill in a statistic for every row that can be replayed, and return its rows of `statistics`.

    `statistics` is a function or "module:function", a list of them, or a mapping from names to
    them. `models` lists the functions of your own models. `options` are as for `run_study`.
    """
    engine = _engine("add_statistic(...", options)
    _require_none_left(options)
    wanted = statistics_of(statistics, Path())
    sweeps = [
        replace(sweep, statistics=tuple(each.timed(sweep.points[0]) for each in wanted))
        for sweep in _stored(engine, models)
    ]
    engine.run(sweeps := resumed(sweeps, Store.at(engine.store), engine.console.print))
    codes = sorted({each.function.code for sweep in sweeps for each in sweep.statistics})
    return queries.sql("from statistics where code in ?", engine.store, [codes])


def add_scores(methods: Any, models: Any = (), **options: Any) -> pl.DataFrame:
    """Score methods on every stored graph that has true groups, and return rows of `detection`.

    `methods` is as for `run_study`, and the rest as for `add_statistic`.
    """
    engine = _engine("add_scores(...", options)
    _require_none_left(options)
    wanted = methods_of(methods, Path())
    labelled = (sweep for sweep in _stored(engine, models) if sweep.points[-1].groups > 1)
    if not (sweeps := [replace(sweep, methods=wanted) for sweep in labelled]):
        raise InputError("No stored graph has true groups. Run a study first, or give --labels.")
    for sweep, method in itertools.product(sweeps, wanted):
        method.require_fit(sweep.points[-1])
    engine.run(sweeps)
    keys = [" ".join(method.key) for method in wanted]
    return queries.sql(f"{SCORES} where method || ' ' || code in ?", engine.store, [keys])


def _stored(engine: Engine, models: Any) -> list[Sweep]:
    """A sweep that adds no rows, for each curve that can be replayed."""
    ledger, sweeps = Ledger(Store.open(engine.store)), []
    for model in models if isinstance(models, list | tuple) else [models]:
        UserFunction.of(model)
    for (curve,) in ledger.partitions():
        deltas = {stream.delta for stream in ledger.holdings(curve) if stream.source == SAMPLED}
        if not can_replay(curve, engine.store):
            engine.console.print(
                f"Passing over {curve}. To include it, give its function as a model."
            )
        elif points := tuple(point_on(curve, delta, engine.store) for delta in sorted(deltas)):
            sweeps.append(Sweep(points, EXTREMES, "stored", 0, None))
    if not sweeps:
        raise InputError("The store has no rows that can be replayed. Run a study first.")
    return sweeps


def add_theory(store: StorePath = DEFAULT_PATH) -> int:
    """Store the cavity theory of every curve that has one and lacks it, and give their number."""
    ledger, requests = Ledger(Store.open(store)), []
    for (curve,) in ledger.partitions():
        deltas = sorted({stream.delta for stream in ledger.holdings(curve)})
        name, settings = read_settings(curve)
        if deltas and name in MODELS and "code" not in settings:
            requests.append(Request(point_on(curve, deltas[0], store), (*deltas,), True))
    create(ledger.store)
    with Theorist(ledger.store, requests) as theorist:
        theorist.start()
        theorist.finish(patient=True)
    queries.write_views(store)
    return len(theorist.added)
