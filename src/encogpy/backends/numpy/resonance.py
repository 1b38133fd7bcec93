"""The search of an ART1 network, on rows of booleans."""

from __future__ import annotations

import numpy as np

from encogpy.base import chunks
from encogpy.base.arrays import Array

__all__ = ["resonate"]


def resonate(
    rows: Array, templates: Array, bottom_up: Array, vigilance: float, rounding: float, gain: float
) -> Array:
    """For each row, the category of highest score that passes the vigilance test; or else -1.

    Parameters
    ----------
    templates, bottom_up
        Booleans and float64, contiguous, with a row for each category.
    rounding
        Scores that differ by less than this share are tied, and the lowest category wins.
    gain
        ART1's parameter L. Unless it is 0, each winner learns its row, in place, before the next.
    """
    winners, masks = np.empty(len(rows), np.int64), templates.astype(np.float64)
    size = chunks.rows_within(4 * chunks.CACHE_VALUES, max(templates.shape), least=16)
    for part in chunks.slices(len(rows), 1 if gain else size):
        block = rows[part].astype(np.float64)
        shared = block @ masks.T
        # Without a common input, learning would erase the category, whatever the vigilance.
        passes = (shared / block.sum(axis=1, keepdims=True) >= vigilance) & (shared > 0)
        scores = np.where(passes, block @ bottom_up.T, -np.inf)
        best = scores.max(axis=1, keepdims=True)
        first = (scores >= best - rounding * np.abs(best)).argmax(axis=1)
        winners[part] = np.where(best[:, 0] > -np.inf, first, -1)
        if gain and (winner := winners[part.start]) >= 0:
            templates[winner] = masks[winner] = masks[winner] * block[0]
            bottom_up[winner] = masks[winner] * gain / (gain - 1 + masks[winner].sum())
    return winners
