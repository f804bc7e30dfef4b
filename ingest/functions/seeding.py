"""igraph and networkx draw from the global generators unless told otherwise."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_global_generators = threading.RLock()


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Seed Python's and NumPy's from `rng`, and afterwards put them back as they were."""
    seed = int(rng.random() * 2**53)
    with _global_generators:
        before = random.getstate(), np.random.get_state()
        random.seed(seed)
        np.random.seed(divmod(seed, 2**32))
        try:
            yield
        finally:
            random.setstate(before[0])
            np.random.set_state(before[1])
