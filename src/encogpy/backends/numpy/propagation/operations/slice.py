"""A copy of some neighbouring units of the source."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    return _units(crossing, crossing.source).copy()


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    back = np.zeros_like(crossing.source)
    _units(crossing, back)[:] = delta
    return [back]


def _units(crossing: Crossing, x: Array) -> Array:
    return x[:, crossing.operation.start :][:, : crossing.size]
