"""Each unit gets the source's squared distance from its centre, a column of the matrix."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    # By differences, which cannot cancel, and one input at a time, which takes little memory.
    squares = np.zeros((len(crossing.source), crossing.size), crossing.source.dtype)
    for gaps in _gaps(crossing):
        squares += gaps**2
    return squares


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    return [np.stack([-(2 * delta * gaps).sum(axis=1) for gaps in _gaps(crossing)], axis=1)]


def gradient(crossing: Crossing, delta: Array, out: Array) -> None:
    out += [(2 * delta * gaps).sum(axis=0) for gaps in _gaps(crossing)]


def weight_slopes(crossing: Crossing) -> Array:
    return 2 * (crossing.matrix - crossing.source[:, :, None])


def _gaps(crossing: Crossing) -> Iterator[Array]:
    """From each row to each centre, along each input in turn."""
    for values, coordinates in zip(crossing.source.T, crossing.matrix, strict=True):
        yield coordinates - values[:, None]
