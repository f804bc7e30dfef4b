"""Which rows a store holds, known from its files' footers alone."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from store.errors import InputError
from store.layout import Store

FOOTER_KEY = b"spectral_detectability.rows"


class Stream(NamedTuple):
    """Within a curve, a row's key is its stream and its realization number."""

    delta: float
    measure: str
    source: str
    seed: int | None


Holdings = dict[Stream, list[range]]


def merged(spans: Iterable[range]) -> list[range]:
    """The same numbers as sorted ranges that do not touch."""
    result: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start <= result[-1].stop:
            result[-1] = range(result[-1].start, max(result[-1].stop, span.stop))
        else:
            result.append(span)
    return result


def gaps(held: list[range], stop: int) -> Iterator[range]:
    """The numbers from 0 up to `stop` that the merged ranges `held` leave out."""
    start = 0
    for span in [*held, range(stop, stop)]:
        if gap := range(start, min(span.start, stop)):
            yield gap
        start = span.stop


def footer(holdings: Holdings) -> dict[bytes, str]:
    entries = [
        {**stream._asdict(), "ranges": [[span.start, span.stop] for span in spans]}
        for stream, spans in holdings.items()
    ]
    return {FOOTER_KEY: json.dumps(entries, separators=(",", ":"))}


def damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged or was not written by this toolkit. "
        "Move it out of the store, and rerun to refill its rows."
    )


def read_footer(path: Path) -> Holdings:
    try:
        with path.open("rb") as file:
            entries = json.loads((pq.read_metadata(file).metadata or {})[FOOTER_KEY])
    except (pa.ArrowException, KeyError) as error:
        raise damaged(path) from error
    return {
        Stream(*(entry[name] for name in Stream._fields)): [range(*s) for s in entry["ranges"]]
        for entry in entries
    }


class Ledger:
    """Files never change, so each footer is read once."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._footers: dict[Path, Holdings] = {}

    def holdings(self, curve: str) -> Holdings:
        spans: Holdings = defaultdict(list)
        for path in self.store.files(curve):
            if path not in self._footers:
                self._footers[path] = read_footer(path)
            for stream, held in self._footers[path].items():
                spans[stream] += held
        return {stream: merged(held) for stream, held in spans.items()}
