import numpy as np
import pytest

from ingest.graph import distinct_pairs
from ingest.models import pairset


@pytest.mark.parametrize("n", [5000, 2**24])
def test_it_agrees_with_a_python_set_when_full_enough_to_spill(n):
    rng = np.random.default_rng(0)
    pairs = rng.permutation(distinct_pairs(*rng.integers(n, size=(2, 12_000))))[:7880].astype("i4")
    table, held = pairset.set_of(n, pairs), {*map(tuple, pairs)}
    assert n > 5000 or table[:, pairset.SPILT].any()
    for i, j in pairs[::2]:
        pairset.remove(table, j, i)
        held.remove((i, j))
    others = distinct_pairs(*rng.integers(n, size=(2, 5000)))
    assert all(pairset.holds(table, i, j) == ((i, j) in held) for i, j in (*pairs, *others))
