"""k-means."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from encogpy.backends import selection
from encogpy.backends.maps import search
from encogpy.base import checks, disk
from encogpy.base.arrays import Array

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

_MOST_ITERATIONS = 100
_LEAST_GAIN = 1e-4  # the share of the squared error that an iteration must remove
_SAMPLE_ROWS = 4096  # the start looks at this many rows, or at ten for each centre


def kmeans(rows: ArrayLike, count: int, seed: int | Generator | None = None) -> Array:
    """`count` centres, as (count, inputs): a k-means++ start, then Lloyd's iterations.

    They are float32 if the rows are. With fewer distinct rows than centres, some centres repeat.
    """
    values = checks.numbers(rows, "rows")
    if values.ndim != 2 or not values.size:
        raise ValueError(f"rows must be a 2-D array that is not empty, got shape {values.shape}")
    count = checks.whole_number(count, "count")
    dtype = np.float32 if values.dtype == np.float32 else np.float64
    disk.require_finite(values, "rows", dtype)
    centres = spread_rows(values, count, checks.generator(seed))
    last_error = math.inf
    for _ in range(_MOST_ITERATIONS):
        sums, counts, error = np.zeros_like(centres), np.zeros_like(centres), 0.0
        for block, winners, distances in search.searched(centres, values):
            gained, hits = selection.active.nearest.tally(block, winners[:, 0], count)
            sums, counts, error = sums + gained, counts + hits, error + np.square(distances).sum()
        if len(idle := np.flatnonzero(counts[:, 0] == 0)[: len(values)]):
            centres[idle] = _farthest(values, centres, len(idle))
        np.divide(sums, counts, out=centres, where=counts > 0)
        if error >= last_error * (1 - _LEAST_GAIN):
            break
        last_error = error
    return centres.astype(dtype)


def _farthest(rows: Array, centres: Array, count: int) -> Array:
    """The `count` rows that lie farthest from any centre."""
    found, gaps = np.empty((0, rows.shape[1])), np.empty(0)
    for block, _, distances in search.searched(centres, rows):
        best = np.argsort(-distances, kind="stable")[:count]
        found, gaps = np.vstack([found, block[best]]), np.append(gaps, distances[best])
        best = np.argsort(-gaps, kind="stable")[:count]
        found, gaps = found[best], gaps[best]
    return found


def spread_rows(rows: Array, count: int, rng: Generator) -> Array:
    """`count` rows that lie far apart, in float64: k-means++ (Arthur and Vassilvitskii, 2007).

    Each is the best of a few that are drawn in proportion to their squared distance from those
    chosen so far.
    """
    size = min(len(rows), max(_SAMPLE_ROWS, 10 * count))
    sample = disk.take(rows, rng.choice(len(rows), size, replace=False)).astype(float, copy=False)
    # With two more columns, one product gives the squared distances: |a|² - 2 a.b + |b|².
    table = np.ones((size, sample.shape[1] + 2))
    centred = np.subtract(sample, sample.mean(axis=0), out=table[:, 2:])
    centred /= max(centred.max(), -centred.min()) or 1
    table[:, 0] = np.einsum("ri,ri->r", centred, centred)
    columns = np.multiply(table.T, -2, order="C")
    columns[0], columns[1] = 1, table[:, 0]
    draws = rng.random((count, 2 + int(math.log(count))))
    chosen, closest, trials = [], np.full(size, np.inf), np.zeros(1, np.intp)
    for draw in draws:
        squares = table[trials] @ columns
        np.minimum(squares, closest, out=squares)
        best = squares.sum(axis=1).argmin()
        chosen.append(trials[best])
        closest = np.maximum(squares[best], 0)
        odds = closest.cumsum()
        trials = odds.searchsorted(draw * odds[-1])
    return sample[chosen]
