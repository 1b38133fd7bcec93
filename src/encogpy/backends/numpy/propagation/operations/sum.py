"""Every unit gets the sum of all the source's units."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    return _spread(crossing.source, crossing.size)


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    return [_spread(delta, crossing.source.shape[1])]


def _spread(x: Array, size: int) -> Array:
    return np.repeat(x.sum(axis=1, keepdims=True), size, axis=1)
