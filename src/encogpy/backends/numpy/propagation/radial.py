"""Radial basis units: functions of the squared distance from each centre."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from encogpy.base.arrays import Array
from encogpy.plan.plan import Formula


def distances(x: Array, centres: Array) -> Array:
    """Squared, from each row to each column of `centres`; by differences, which cannot cancel."""
    squares = np.zeros((*x.shape[:-1], centres.shape[1]), x.dtype)
    for i, coordinates in enumerate(centres):
        squares += (x[..., i, None] - coordinates) ** 2
    return squares


def centre_slopes(x: Array, centres: Array, delta: Array) -> Iterator[Array]:
    """From derivatives for the distances, each row's for one coordinate of the centres in turn."""
    for i, coordinates in enumerate(centres):
        yield 2 * delta * (coordinates - x[:, i, None])


def basis(formula: Formula, squares: Array, widths: Array) -> tuple[Array, Array, Array]:
    """The function with a peak of 1, and its derivatives for the distances and the widths."""
    width2 = np.maximum(widths * widths, 1e-30)  # training may land on a width of zero
    if formula in (Formula.MULTIQUADRIC, Formula.INVERSE_MULTIQUADRIC):
        power = 0.5 if formula == Formula.MULTIQUADRIC else -0.5
        values = (squares + width2) ** power
        slopes = power * values / (squares + width2)
        return values, slopes, 2 * widths * slopes
    q = np.minimum(squares / (2 * width2), 1e4)
    if formula == Formula.RADIAL_GAUSSIAN:
        values = np.exp(-q)
        slopes = -values / (2 * width2)
    else:
        decay = np.exp(-q / 2)
        values, slopes = (1 - q) * decay, (q - 3) * decay / (4 * width2)
    return values, slopes, -2 * slopes * squares * (widths / width2)
