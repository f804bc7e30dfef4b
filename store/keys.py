"""Sort a table's rows by their keys, and tell the new ones from those already held."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from store.holdings import Holdings, Stream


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
        numbers, first = realizations[positions], np.arange(len(positions))
        if (np.diff(numbers) <= 0).any():
            numbers, first = np.unique(numbers, return_index=True)
        bounds = [end for span in held.get(stream, []) for end in (span.start, span.stop)]
        new = np.searchsorted(bounds, numbers, side="right") % 2 == 0
        kept.append(positions[first[new]])
        if new.any():
            runs = np.split(numbers[new], np.flatnonzero(np.diff(numbers[new]) > 1) + 1)
            holdings[stream] = [range(int(run[0]), int(run[-1]) + 1) for run in runs]
    return take(rows, np.concatenate(kept)), holdings
