"""The best overlap that any method can reach with two equal groups, at n = ∞.

Belief propagation is exact on a tree (Decelle, Krzakala, Moore and Zdeborová, 2011). With ε = x/k,
a node's field is u = Σ artanh(ε tanh u′) over its branches, and its best guess is the sign of u.
"""

from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev

from compute.cavity.base import Resolution
from ingest.graph import Array

CERTAIN = 30  # the signal x²/k from which the overlap is 1 to seven digits
STRONGEST = 6  # of a message, since one that is sure would be infinite


def best_overlap(k: float, x: Array, resolution: Resolution) -> Array:
    """Isolated nodes are left out, as in the measured overlap."""
    if k <= 1 or (x * x <= k).all():  # below the threshold
        return np.zeros(len(x))
    rise = np.log(np.clip(x * x / k, 1, CERTAIN))
    return np.sqrt(np.clip(rise * _square_over_rise(k, resolution)(rise), 0, 1))


@lru_cache(maxsize=64)
def _square_over_rise(k: float, resolution: Resolution) -> Chebyshev:
    """The overlap starts as the square root of the rise, log(x²/k), so this is smooth.

    That spares the slow iterations next to the threshold.
    """

    def ratio(rises: Array) -> Array:
        epsilons = np.sqrt(np.exp(rises) / k)
        return np.array([_overlap(k, each, resolution) for each in epsilons]) ** 2 / rises

    top = np.log(min(k, CERTAIN))
    rises = top * np.sin(np.linspace(0.22, np.pi / 2, resolution.windings // 2)) ** 2
    return Chebyshev.fit(rises, ratio(rises), len(rises) - 1, [0, top])


def _overlap(k: float, epsilon: float, resolution: Resolution) -> float:
    """Iterate the law of u at a node of the first group, from full knowledge of its neighbours."""
    epsilon = min(epsilon, np.tanh(STRONGEST))
    most = np.arctanh(epsilon)
    step = resolution.weight_step * min(most, 1) / 6
    size = 2 ** int(np.ceil(np.log2(2 * most * (k * epsilon + 6 * np.sqrt(k) + 4) / step)))
    u = step * np.fft.fftfreq(size, 1 / size)
    # Each message is shared between the two nearest grid points.
    place = np.arctanh(epsilon * np.tanh(u)) / step
    below, beyond = np.floor(place).astype(int), place % 1

    law, overlap = np.eye(1, size, size // 2 - 1)[0], 1.0
    for _ in range(400):
        sent = np.bincount(below % size, law * (1 - beyond), size)
        sent += np.bincount((below + 1) % size, law * beyond, size)
        # A neighbour is in the other group with probability (1 - ε)/2, and then sends the opposite.
        wave = np.fft.rfft(sent)
        law = np.fft.irfft(np.exp(k * (wave.real / law.sum() + 1j * epsilon * wave.imag - 1)))
        before, overlap = overlap, float(law @ np.sign(u))
        if abs(overlap - before) < 2e-6:
            break
    return overlap / -np.expm1(-k)
