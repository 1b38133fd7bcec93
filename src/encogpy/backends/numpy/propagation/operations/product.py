"""Two sources, multiplied unit by unit."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    left, right = crossing.sources
    return left * right


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    left, right = crossing.sources
    return [delta * right, delta * left]
