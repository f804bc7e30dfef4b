"""Sets of rows, named by ranges of their realization numbers, as each file's footer lists them."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from store.errors import DamageError

FOOTER_KEY = "spectral_detectability.rows"

Key = tuple[str, ...]  # of a partition: a curve, and in some tables a name and its code too


class Stream(NamedTuple):
    """Within a partition, a row's key is its stream and its realization number."""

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


def gaps(held: list[range], stop: int, start: int = 0) -> Iterator[range]:
    """The numbers from `start` up to `stop` that the merged ranges `held` leave out."""
    for span in [*held, range(stop, stop)]:
        if gap := range(start, min(span.start, stop)):
            yield gap
        start = max(start, span.stop)


def union(parts: Iterable[Holdings]) -> Holdings:
    spans: Holdings = defaultdict(list)
    for part in parts:
        for stream, held in part.items():
            spans[stream] += held
    return {stream: merged(held) for stream, held in spans.items()}


def difference(offered: Holdings, held: Holdings) -> Holdings:
    left = {
        stream: [gap for span in spans for gap in gaps(held.get(stream, []), span.stop, span.start)]
        for stream, spans in offered.items()
    }
    return {stream: spans for stream, spans in left.items() if spans}


def size(holdings: Holdings) -> int:
    return sum(len(span) for spans in holdings.values() for span in spans)


class Footer(NamedTuple):
    """Both are empty in a table that is not partitioned."""

    key: Key
    holdings: Holdings

    @classmethod
    def read(cls, text: str | bytes) -> Self:
        listing = json.loads(text)
        holdings = {
            Stream(*map(entry.pop, Stream._fields)): [range(*span) for span in entry["ranges"]]
            for entry in listing["streams"]
        }
        return cls(tuple(listing["key"]), holdings)

    @property
    def text(self) -> str:
        streams = [
            {**stream._asdict(), "ranges": [[span.start, span.stop] for span in spans]}
            for stream, spans in self.holdings.items()
        ]
        return json.dumps({"key": self.key, "streams": streams}, separators=(",", ":"))

    @property
    def claims(self) -> Claims:
        return {(self.key, stream): spans for stream, spans in self.holdings.items()}


Claims = Mapping[Hashable, list[range]]  # the rows that one file holds


def repeating(files: Mapping[Path, Claims]) -> list[Path]:
    """The files that hold a row which an earlier one holds too. Only copying by hand makes one."""
    claimed: dict[Hashable, list[tuple[int, Path, int]]] = defaultdict(list)
    for path, claims in files.items():
        for name, spans in claims.items():
            claimed[name] += [(span.start, path, span.stop) for span in spans]
    found = set()
    for claimants in claimed.values():
        reached = 0
        for start, path, stop in sorted(claimants):
            if start < reached:
                found.add(path)
            reached = max(reached, stop)
    return sorted(found)


def require_no_repeats(footers: Mapping[Path, Footer]) -> None:
    for path in repeating({path: footer.claims for path, footer in footers.items()}):
        raise DamageError(path, "duplicated")
