"""Try the quick way first, and fall back on float64."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress

import numpy as np


def first_sound[Way: Hashable, Result](
    ways: Iterable[Way],
    solve: Callable[[Way], Result],
    is_sound: Callable[[Result], bool] = lambda _: True,
) -> Result:
    """The result of the first way that neither fails nor is unsound. The last way's stands."""
    *quick, last = dict.fromkeys(ways)
    for way in quick:
        with suppress(np.linalg.LinAlgError):
            if is_sound(result := solve(way)):
                return result
    return solve(last)
