"""Each source unit's value is a position in its table, which is some rows of the matrix."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array


def forward(crossing: Crossing) -> Array:
    sums = np.zeros((len(crossing.source), crossing.size), crossing.source.dtype)
    for _, rows, shares, _ in _neighbours(crossing):
        sums += shares[:, None] * crossing.matrix[rows]
    return sums


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    back = np.zeros_like(crossing.source)
    for unit, rows, _, slopes in _neighbours(crossing):
        back[:, unit] += slopes * (crossing.matrix[rows] * delta).sum(axis=1)
    return [np.where(np.isnan(crossing.source), np.nan, back)]


def gradient(crossing: Crossing, delta: Array, out: Array) -> None:
    for _, rows, shares, _ in _neighbours(crossing):
        np.add.at(out, rows, shares[:, None] * delta)


def weight_slopes(crossing: Crossing) -> Array:
    shape = len(crossing.source), sum(crossing.operation.table_sizes), 1
    slopes = np.zeros(shape, crossing.source.dtype)
    for _, rows, shares, _ in _neighbours(crossing):
        slopes[np.arange(len(rows)), rows, 0] += shares
    return slopes


def _neighbours(crossing: Crossing) -> Iterator[tuple[int, Array, Array, Array]]:
    """For the rows below and then above each unit's positions: the unit, those rows of the
    matrix, their shares, and the shares' derivatives. A row beyond the table has no share.
    """
    lookup = crossing.operation
    for unit, (start, size) in enumerate(zip(lookup.starts, lookup.table_sizes, strict=True)):
        positions = crossing.source[:, unit]
        below = np.floor(np.nan_to_num(positions).clip(-2, size))
        for row, slope in (below, -1), (below + 1, 1):
            is_inside = (row >= 0) & (row < size)
            shares = np.maximum(1 - np.abs(positions - row), 0) * is_inside
            yield unit, start + row.clip(0, size - 1).astype(np.intp), shares, slope * is_inside
