"""In a training step, each unit of each row is zeroed at random; at other times, a copy."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    return _drop(crossing, crossing.source)


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    return [_drop(crossing, delta)]


def _drop(crossing: Crossing, x: Array) -> Array:
    """The mask is a hash of counters, so it is the same on every backend and for any threads."""
    if crossing.noise is None:
        return x.copy()
    seed, first_row, time = (np.array([each % 2**32], np.uint32) for each in crossing.noise)
    rows, units = (np.arange(count, dtype=np.uint32) for count in x.shape)
    row_keys = _scramble(_scramble(_scramble(seed) + time) + first_row + rows)
    unit_keys = _scramble(_scramble(np.array([crossing.target], np.uint32)) + units)
    random = (row_keys[:, None] * (unit_keys | 1)).view(np.int32)
    return np.where(random < crossing.operation.threshold, 0, x * crossing.operation.scale)


def _scramble(x: Array) -> Array:
    """The finaliser of Appleby's MurmurHash3, after a step that keeps 0 from giving 0."""
    x = x + np.uint32(0x9E3779B9)
    x = (x ^ x >> 16) * np.uint32(0x85EBCA6B)
    x = (x ^ x >> 13) * np.uint32(0xC2B2AE35)
    return x ^ x >> 16
