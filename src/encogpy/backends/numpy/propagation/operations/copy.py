"""Each unit gets the source unit in the same place."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    return crossing.source.copy()


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    return [delta]
