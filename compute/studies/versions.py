"""Set a user's functions beside the versions of them that a store already has rows from."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from operator import itemgetter

from compute.studies.sweep import Sweep, checked
from compute.summaries.extra import Replay
from compute.summaries.statistic import Statistic
from ingest.functions.claims import CLAIMABLE, Row, claims, samples
from ingest.models import Model
from ingest.models.custom import Custom
from store import Store, files
from store.curves import read_settings
from store.errors import UserError
from store.holdings import Key
from store.ledger import Ledger
from store.locks import reading


def resumed(sweeps: list[Sweep], store: Store, say: Callable[[str], None]) -> list[Sweep]:
    """The sweeps, with the earlier rows that they can claim, and the baselines stated for them."""

    @cache
    def versions(table: str, model: str) -> dict[Key, list[str]]:
        """The codes that are stored, by the rest of their key."""
        found = defaultdict(list)
        for key in Ledger(store, table).partitions(model):
            if table == "statistics":
                found[key[:2]].append(key[2])
            else:
                stem, code = _split(key[0])
                found[stem].append(code)
        return found

    result, apart, baselines = [], {}, cache(lambda: _stated_baselines(store))
    for sweep in sweeps:
        if isinstance(point := sweep.points[0], Custom):
            stored = versions("realizations", point.name).get(_split(point.curve)[0], [])
            earlier = (point.known_as(point.name, code) for code in _claimable(point, stored))
            if claimed := next((each for each in earlier if claims(each, store)), None):
                sweep = replace(sweep, points=tuple(claimed.at(p.delta) for p in sweep.points))
            elif stored and point.function.code not in stored:
                apart[point.name] = point.function.code
            if point.stated is None and (stated := baselines().get(sweep.curve)) is not None:
                sweep = replace(sweep, points=tuple(_with(stated, each) for each in sweep.points))
            checked(sweep)
        statistics = (
            _resumed(each, sweep.points[0], versions("statistics", sweep.curve), store)
            for each in sweep.statistics
        )
        result.append(replace(sweep, statistics=tuple(statistics)))
    for name, code in apart.items():
        say(
            f"The store has rows from another version of {name}. "
            f"This version's stay apart, on curves with code {code}."
        )
    return result


def _stated_baselines(store: Store) -> dict[str, float]:
    """The latest for each curve."""
    if not store.exists():
        return {}
    with reading(store):
        tables = [files.read(path, "baselines") for path in store.files(store.root / "baselines")]
    rows = sorted((row for table in tables for row in table.to_pylist()), key=itemgetter("stated"))
    return {row["curve"]: row["baseline"] for row in rows}


def _with(baseline: float, point: Model) -> Custom:
    assert isinstance(point, Custom)
    return Custom(point.function, point.parameters, point.axis, point.delta, baseline)


def _split(curve: str) -> tuple[Key, str]:
    """All of a curve's text but its code, and its code."""
    name, settings = read_settings(curve)
    code = settings.pop("code", "")
    return (name, *map("=".join, settings.items())), code.strip('"')


def _claimable(owner: Custom | Statistic, stored: list[str]) -> list[str]:
    return [] if owner.function.code in stored else [*filter(CLAIMABLE.fullmatch, stored)]


def _resumed(
    statistic: Statistic, point: Model, versions: dict[Key, list[str]], store: Store
) -> Statistic:
    key = point.curve, statistic.function.name

    def agrees(row: Row) -> bool:
        try:
            replay = Replay(point.at(row["delta"]), row["measure"], row["seed"], row["realization"])
            found, stored = statistic.row(replay)["value"], row["value"]
        except UserError:
            return False
        if None in (found, stored):
            return bool(found == stored)
        return math.isclose(found, stored, rel_tol=1e-9, abs_tol=1e-9)

    for code in _claimable(statistic, versions.get(key, [])):
        if all(map(agrees, samples(store, "statistics", (*key, code), ("value",), "value"))):
            return replace(statistic, function=replace(statistic.function, code=code))
    return statistic
