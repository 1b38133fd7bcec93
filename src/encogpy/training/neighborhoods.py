"""How a batch update shares each unit's rows with the units around it."""

from __future__ import annotations

import numpy as np

from encogpy.backends import selection
from encogpy.backends.plan import Array
from encogpy.logic.grid import Grid

_FAINT = 1e-100  # a smaller weight counts as none, which keeps products clear of denormal numbers


def gaussian_sums(values: Array, grid: Grid, radius: float) -> Array:
    """For (n, units) values, each unit's sum over all units, weighted by exp(-d² / 2 radius²).

    That weight is a product of one for each axis, so the axes are summed one after the other.
    """

    def gaussian(squares: Array) -> Array:
        weights = np.exp(squares * (-0.5 / max(radius * radius, 1e-20)))
        weights[weights < _FAINT] = 0
        return weights

    planes = values.reshape(-1, *grid.shape)
    across, down = gaussian(grid.across), gaussian(grid.down)
    if not grid.is_hexagonal:
        return _down_columns(_along_rows(planes, across[1]), down).reshape(values.shape)
    odd = np.arange(1 - grid.rows, grid.rows) % 2
    sums = _down_columns(_to_other_rows(planes, across, 0), down * (1 - odd))
    sums += _down_columns(_to_other_rows(planes, across, 1), down * odd)
    return sums.reshape(values.shape)


def bubble_sums(values: Array, grid: Grid, radius: float) -> Array:
    """For (n, units) values, each unit's sum over the units within `radius` of it."""
    planes = values.reshape(-1, *grid.shape)
    across, sums = grid.across, np.zeros(planes.shape)
    for step, square in enumerate(grid.down, 1 - grid.rows):
        if square <= radius * radius:
            within = (across + square <= radius * radius).astype(np.float64)
            moved = _to_other_rows(planes, within, step)
            start, stop = max(step, 0), grid.rows + min(step, 0)
            sums[:, start:stop] += moved[:, start - step : stop - step]
    return sums.reshape(values.shape)


def _to_other_rows(planes: Array, across: Array, step: int) -> Array:
    """What each row gives to the row `step` further on, for weights laid out as `Grid.across`."""
    if step % 2 == 0:
        return _along_rows(planes, across[1])
    given = np.empty(planes.shape)
    given[:, 0::2] = _along_rows(planes[:, 0::2], across[2])
    given[:, 1::2] = _along_rows(planes[:, 1::2], across[0])
    return given


def _along_rows(planes: Array, weights: Array) -> Array:
    lines = planes.reshape(-1, planes.shape[2])
    return selection.active.maps.smooth(lines, weights).reshape(planes.shape)


def _down_columns(planes: Array, weights: Array) -> Array:
    return _along_rows(planes.swapaxes(1, 2), weights).swapaxes(1, 2)
