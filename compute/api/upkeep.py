"""Fill in what the stored graphs lack: statistics, scores or theory."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

import queries
from compute.api.options import engine_from, require_none_left
from compute.api.study import SCORES
from compute.cavity.records import Request, Theorist
from compute.execution.engine import Engine
from compute.studies.sweep import Sweep, methods_of, statistics_of
from compute.studies.versions import resumed
from compute.summaries.measures import EXTREMES
from ingest.functions.user import UserFunction
from ingest.models import MODELS
from ingest.rows import can_replay, point_on
from store import InputError, Store
from store.curves import read_settings
from store.layout import DEFAULT_PATH, StorePath
from store.ledger import Ledger
from store.schema import SAMPLED
from store.tables import create


def add_statistic(statistics: Any, models: Any = (), **options: Any) -> pl.DataFrame:
    """Fill in a statistic for every row that can be replayed, and return its rows of `statistics`.

    `statistics` is a function or "module:function", a list of them, or a mapping from names to
    them. `models` lists the functions of your own models. `options` are as for `run_study`.
    """
    engine = engine_from("add_statistic(...", options)
    require_none_left(options)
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
    engine = engine_from("add_scores(...", options)
    require_none_left(options)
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
