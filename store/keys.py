"""Sets of rows, named by ranges of their realization numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Key = tuple[str, ...]  # of a partition: a curve, and in `statistics` also a name and its code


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


def groups(rows: pa.Table, names: Iterable[str]) -> dict[tuple[object, ...], np.ndarray]:
    """The positions of the rows that share their values in the named columns."""
    names = list(names)
    found = (
        rows.select(names)
        .append_column("position", pa.array(np.arange(len(rows))))
        .group_by(names, use_threads=False)
        .aggregate([("position", "list")])
        .sort_by([(name, "ascending") for name in names])
    )
    keys = zip(*found.select(names).to_pydict().values(), strict=True)
    return {key: at.values.to_numpy() for key, at in zip(keys, found["position_list"], strict=True)}


def take(rows: pa.Table, positions: np.ndarray) -> pa.Table:
    """Rows that are together and in order, as they mostly are, need no copy."""
    if len(positions) and (np.diff(positions) == 1).all():
        return rows.slice(positions[0], len(positions))
    return pc.take(rows, positions)


def new_records(rows: pa.Table, key: Sequence[str], held: Iterable[pa.Table]) -> pa.Table:
    """The records less repeats, and less those whose key is in a table of `held`."""
    known = {each for table in held for each in groups(table, key)}
    firsts = [at[0] for each, at in groups(rows, key).items() if each not in known]
    return take(rows, np.array(firsts, int))


def new_rows(rows: pa.Table, held: Holdings) -> tuple[pa.Table, Holdings]:
    """One partition's rows in key order, less repeats and rows already held; and their ranges."""
    kept, holdings, realizations = [np.empty(0, int)], {}, rows["realization"].to_numpy()
    for key, positions in groups(rows, Stream._fields).items():
        stream = Stream._make(key)
        numbers, first = np.unique(realizations[positions], return_index=True)
        bounds = [end for span in held.get(stream, []) for end in (span.start, span.stop)]
        new = np.searchsorted(bounds, numbers, side="right") % 2 == 0
        kept.append(positions[first[new]])
        if new.any():
            runs = np.split(numbers[new], np.flatnonzero(np.diff(numbers[new]) > 1) + 1)
            holdings[stream] = [range(int(run[0]), int(run[-1]) + 1) for run in runs]
    return take(rows, np.concatenate(kept)), holdings
