"""Stub matching, for the models that fix each node's inside and outside strength."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ingest.jit import jit
from ingest.models.base import Planted
from ingest.spelling import spell
from store.errors import InputError


@dataclass(frozen=True, eq=False)
class StubModel(Planted):
    """Radicchi's c_in and c_out are whole numbers, with k = c_in + c_out."""

    @property
    def c_in(self) -> int:
        return round(self.k / 2 + self.delta / 4)

    @property
    def c_out(self) -> int:
        return round(self.k) - self.c_in

    def valid_c_ins(self) -> range:
        return range(int(self.k) + 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k < 1 or self.k != int(self.k):
            raise InputError(
                f"k = {spell(self.k)} must be a whole number of at least 1 for {self.name}, "
                f"such as {max(round(self.k), 1)}."
            )
        valid, c_in = self.valid_c_ins(), self.k / 2 + self.delta / 4
        if not valid:
            raise InputError(
                f"No {self.name} graph has n = {self.n} and k = {spell(self.k)}. "
                f"Use k from 1 to {self.n - 1}, such as {min(int(self.k), self.n) - 1 or 2}."
            )
        if c_in != int(c_in) or int(c_in) not in valid:
            at = min(max(int((c_in - valid.start) // valid.step), 0), max(len(valid) - 2, 0))
            nearest = (f"delta = {4 * c - 2 * self.k:g} (c_in = {c})" for c in valid[at : at + 2])
            raise InputError(
                f"No {self.name} graph with n = {self.n} and k = {spell(self.k)} has delta = "
                f"{spell(self.delta)} (c_in = {c_in:g}). The nearest: {' or '.join(nearest)}."
            )


def shuffled(rng: np.random.Generator, items: NDArray[np.int32]) -> NDArray[np.int32]:
    """Shuffle in place. NumPy may change its own shuffle, and with it what a seed means."""
    fisher_yates(items, rng.random(len(items)))
    return items


@jit()
def fisher_yates(items: NDArray[np.int32], uniforms: NDArray[np.float64]) -> None:
    for i in range(len(items)):
        j = np.uint64(uniforms[i] * (i + 1))
        items[i], items[j] = items[j], items[i]
