"""How a winner shares its rows with the units around it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from encogpy.backends import selection
from encogpy.backends.numpy.maps import neighborhood
from encogpy.base.arrays import Array
from encogpy.migrations import stored
from encogpy.plan.maps import Form

# For two grid rows an odd number apart, the rows of `Grid.across` from an even one and an odd one.
_STAGGERED = [2, 0]


@stored
class Neighborhood(NamedTuple):
    """A form on a grid, whose squared distances are laid out as `Grid.down` and `Grid.across`."""

    down: Array
    across: Array
    form: Form
    by_columns: bool = False

    def shares(self, winner: int, radius: float) -> Array:
        """Each unit's share of an update."""
        return neighborhood(winner, radius, *self)

    def average(
        self, codebook: Array, sums: Array, counts: Array, radius: float, faint: float = 0
    ) -> None:
        """Set each weight to the mean of the tallied rows, weighted by share, if any has a share.

        A factor of a share that is below `faint` counts as none.
        """
        down, across = self._terms(radius)
        # A Gaussian falls below `faint` only so many radii away, which a small grid never reaches.
        longest_side = max(down.shape[1], across.shape[1]) / 2
        if faint and longest_side > radius * math.sqrt(-math.log(faint)):
            down[down < faint] = across[across < faint] = 0
        if not self.by_columns:
            selection.active.maps.average(codebook, sums, counts, down, across)
            return
        by_rows = np.arange(len(codebook)).reshape(-1, (len(self.down) + 1) // 2).T.ravel()
        means = codebook[by_rows]
        selection.active.maps.average(means, sums[by_rows], counts[by_rows], down, across)
        codebook[by_rows] = means

    def _terms(self, radius: float) -> tuple[Array, Array]:
        """The shares as a sum of products of one factor for each axis, as the kernel takes them."""
        down, across = self.down[None], self.across[1:2].repeat(2, axis=0)
        is_hexagonal = self.across[0, 0] != self.across[1, 0]
        if is_hexagonal:  # one term for rows an even number apart, and one for the staggered rows
            odd = (np.arange(down.size) + down.size // 2) % 2
            down = np.where(odd == [[0], [1]], down, np.inf)
            across = np.concatenate([across, self.across[_STAGGERED]])
        match self.form:
            case Form.BUBBLE:
                return _bubble_terms(down, across, radius)
            case Form.SQUARE:
                return 1.0 * (np.sqrt(down) < radius), 1.0 * (np.sqrt(across) < radius)
            case Form.TRIANGLE:
                return (radius - np.sqrt(down)).clip(min=0), (radius - np.sqrt(across)).clip(min=0)
        square = max(radius * radius, 1e-20)
        tall, wide = np.exp(down * (-0.5 / square)), np.exp(across * (-0.5 / square))
        if self.form == Form.GAUSSIAN:
            return tall, wide
        return (
            np.concatenate([tall, tall * (-self.down / square)]),
            np.concatenate([wide * (1 - across / square), wide]),
        )


def _bubble_terms(down: Array, across: Array, radius: float) -> tuple[Array, Array]:
    """A term for each length of chord that the bubble cuts from a row."""
    talls, wides = [], []
    for heights, widths in zip(down, across.reshape(len(down), 2, -1), strict=True):
        within = widths + heights[:, None, None] <= radius * radius
        chords = within.sum(axis=(1, 2))
        lengths, firsts = np.unique(chords, return_index=True)
        talls.append(chords == lengths[lengths > 0, None])
        wides.append(within[firsts[lengths > 0]].reshape(-1, across.shape[1]))
    return np.concatenate(talls, dtype=np.float64), np.concatenate(wides, dtype=np.float64)
