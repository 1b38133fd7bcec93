"""The nearest-unit search, and the sums of the rows that each unit wins.

Arrays are float32 or float64, with any strides. NaN in a row is a missing value, and is left out.
"""

from __future__ import annotations

import numpy as np

from encogpy.base import chunks
from encogpy.base.arrays import Array

__all__ = ["nearest", "tally"]

_LARGEST = 1e150


def nearest(codebook: Array, rows: Array, ranks: int = 1) -> tuple[Array, Array]:
    """Each row's nearest unit, or nearest two, as (rows, ranks); and its distance to the nearest.

    Units are ranked by the sum of squared differences in float64, the lowest index first on ties.
    The distance is NaN for a row with no values, and infinite if that sum is.
    """
    units, inputs = codebook.shape
    if not (1 <= ranks <= min(2, units) and inputs):
        raise ValueError(f"cannot rank {ranks} of {units} units with {inputs} inputs")
    if rows.shape[1] != inputs:
        raise ValueError(f"expected {inputs} columns, got {rows.shape[1]}")
    codebook = codebook.astype(np.float64)
    if not (np.abs(codebook) <= _LARGEST).all():
        raise ValueError(f"the codebook must be finite, and no larger than {_LARGEST:g}")
    screen = _Screen(codebook)
    winners, distances = np.empty((len(rows), ranks), np.intp), np.empty(len(rows))
    size = chunks.rows_within(2 * chunks.CACHE_VALUES, max(units, inputs), least=16)
    with np.errstate(over="ignore", invalid="ignore"):
        for part in chunks.slices(len(rows), size):
            block = rows[part].astype(np.float64)
            row, unit = screen.candidates(block, ranks)
            squares = np.empty(len(row))
            for pairs in chunks.slices(len(row), size):
                squares[pairs] = np.nansum((block[row[pairs]] - codebook[unit[pairs]]) ** 2, axis=1)
            firsts = np.searchsorted(row, np.arange(len(block)))
            best = np.lexsort((squares, row))[firsts[:, None] + np.arange(ranks)]
            winners[part] = unit[best]
            blank = np.isnan(block).all(axis=1)
            distances[part] = np.where(blank, np.nan, np.sqrt(squares[best[:, 0]]))
    return winners, distances


class _Screen:
    """|w|^2 - 2 x.w ranks the units by one product, but only to within its rounding."""

    def __init__(self, codebook: Array) -> None:
        self.centre = codebook.mean(axis=0)
        self.factors = -2 * (codebook - self.centre).T
        self.squares = self.factors**2 / 4
        self.lengths = self.squares.sum(axis=0)
        self.margin = 8 * (len(self.centre) + 4) * np.finfo(np.float64).eps

    def candidates(self, rows: Array, ranks: int) -> tuple[Array, Array]:
        """The (row, unit) pairs that may be among the first `ranks`, in that order."""
        missing = np.isnan(rows)
        centred = np.where(missing, 0, rows - self.centre)
        scores = centred @ self.factors
        scores += ~missing @ self.squares if missing.any() else self.lengths
        last = scores.min(axis=1) if ranks == 1 else np.partition(scores, 1, axis=1)[:, 1]
        cutoff = last + self.margin * ((centred**2).sum(axis=1) + self.lengths.max())
        return np.divmod(np.flatnonzero(~(scores > cutoff[:, None])), scores.shape[1])


def tally(rows: Array, winners: Array, units: int) -> tuple[Array, Array]:
    """The sum of the values that each unit won, and their number, as (units, inputs) in float64.

    If nothing is missing, the numbers are one column that stands for all.
    """
    if len(winners) and not 0 <= winners.min() <= winners.max() < units:
        raise ValueError(f"winners must be from 0 to {units - 1}")
    sums, counts = np.empty((2, units, rows.shape[1]))
    for index, column in enumerate(rows.T):
        present = ~np.isnan(column)
        sums[:, index] = np.bincount(winners, np.where(present, column, 0), units)
        counts[:, index] = np.bincount(winners, present, units)
    return sums, counts[:, :1] if counts.sum() == rows.size else counts
