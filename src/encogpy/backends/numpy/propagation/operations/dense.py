"""The source times a matrix."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    return crossing.source @ crossing.matrix


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    return [delta @ crossing.matrix.T]


def gradient(crossing: Crossing, delta: Array, out: Array) -> None:
    out += crossing.source.T @ delta


def weight_slopes(crossing: Crossing) -> Array:
    return crossing.source[:, :, None]
