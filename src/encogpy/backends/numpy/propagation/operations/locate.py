"""Each unit gets the position of one source unit's value among some knots."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    positions = crossing.source[:, crossing.operation.units]
    for unit, rises, _ in _rises(crossing):
        positions[:, unit] = rises.clip(0, 1).sum(axis=1)
    return positions


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    back, slopes = np.zeros_like(crossing.source), np.ones_like(delta)
    for unit, rises, steepness in _rises(crossing):
        slopes[:, unit] = np.where((rises >= 0) & (rises < 1), steepness, 0).max(axis=1)
    np.add.at(back.T, list(crossing.operation.units), (slopes * delta).T)
    return [back]


def _rises(crossing: Crossing) -> Iterator[tuple[int, Array, Array]]:
    """For each unit that has knots: how far each row is up each ramp, and the ramps' slopes."""
    for unit, read in enumerate(crossing.operation.units):
        feet, slopes = crossing.operation.ramps(unit, crossing.source.dtype)
        if len(feet):
            yield unit, (crossing.source[:, read, None] - feet) * slopes, slopes
