"""Each source unit's value is a position in its table, which is some rows of the matrix."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.operations import Crossing
from encogpy.base.arrays import Array

_SHORT_TABLE = 64  # rows on average, up to which a product with all of them beats picking two


def forward(crossing: Crossing) -> Array:
    sums = np.zeros((len(crossing.source), crossing.size), crossing.source.dtype)
    for rows, shares in zip(*_neighbours(crossing)[:2], strict=True):
        sums += shares[:, None] * crossing.matrix[rows]
    return sums


def backward(crossing: Crossing, delta: Array) -> list[Array]:
    rows, _, slopes = _neighbours(crossing)
    slopes *= [np.einsum("ij,ij->i", crossing.matrix[each], delta) for each in rows]
    return [np.where(np.isnan(crossing.source), np.nan, (slopes[::2] + slopes[1::2]).T)]


def gradient(crossing: Crossing, delta: Array, out: Array) -> None:
    if len(out) <= _SHORT_TABLE * crossing.source.shape[1]:
        out += weight_slopes(crossing)[:, :, 0].T @ delta
        return
    for rows, shares in zip(*_neighbours(crossing)[:2], strict=True):
        np.add.at(out, rows, shares[:, None] * delta)


def weight_slopes(crossing: Crossing) -> Array:
    rows, shares, _ = _neighbours(crossing)
    count = len(crossing.source)
    slopes = np.zeros((count, sum(crossing.operation.table_sizes)), shares.dtype)
    np.add.at(slopes, (np.arange(count), rows), shares)
    return slopes[:, :, None]


def _neighbours(crossing: Crossing) -> tuple[Array, Array, Array]:
    """For the rows below and then above each unit's positions: those rows of the matrix, their
    shares, and the shares' derivatives. A row beyond the table has no share.
    """
    lookup, positions = crossing.operation, crossing.source.T[:, None]
    sizes = np.array(lookup.table_sizes, positions.dtype)[:, None, None]
    steps = np.array([[0], [1]], positions.dtype)
    rows = np.floor(np.fmin(np.fmax(positions, -2), sizes)) + steps
    is_inside = (rows >= 0) & (rows < sizes)
    shares = np.maximum(1 - np.abs(positions - rows), 0) * is_inside
    places = lookup.starts[:, None, None] + rows.clip(0, sizes - 1).astype(np.intp)
    shape, slopes = (2 * len(sizes), len(crossing.source)), (2 * steps - 1) * is_inside
    return places.reshape(shape), shares.reshape(shape), slopes.reshape(shape)
