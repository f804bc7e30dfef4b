"""Find a network's groups, test it against nulls, and store both."""

from collections.abc import Callable
from typing import Any

import polars as pl

import queries
from compute.api.options import engine_from, require_none_left
from compute.groups.find import READING, Search
from compute.groups.records import keep_groups
from compute.groups.result import Groups
from compute.studies import values
from compute.studies.sweep import MAX_ROWS, Sweep
from compute.summaries.measures import ENERGY, EXTREMES
from ingest.models.nulls import Null, Observed
from ingest.readers.objects import as_network
from store import InputError, Store
from store.errors import FileError, unknown

NULL_MEASURES = {each.name: each for each in (EXTREMES, ENERGY)}
ENERGY_EDGES = 100_000  # in a larger network, the nulls' energies would take most of the time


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
    engine = engine_from(f"run_network({getattr(network, 'name', str(network))!r:.200}", options)
    require_none_left(options)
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
