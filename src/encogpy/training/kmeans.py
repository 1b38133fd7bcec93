"""k-means."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from encogpy import checks
from encogpy.backends import search, selection
from encogpy.backends.plan import Array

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
    given = checks.numbers(rows, "rows")
    if given.ndim != 2 or not given.size:
        raise ValueError(f"rows must be a 2-D array that is not empty, got shape {given.shape}")
    count = checks.whole_number(count, "count")
    values = checks.finite(given, "rows", np.float32 if given.dtype == np.float32 else np.float64)
    centres = spread_rows(values, count, checks.generator(seed))
    last_error = math.inf
    for _ in range(_MOST_ITERATIONS):
        winners, distances = search.nearest(centres, values)
        sums, counts = selection.active.nearest.tally(values, winners, count)
        np.divide(sums, counts, out=centres, where=counts > 0)
        if len(idle := np.flatnonzero(counts[:, 0] == 0)[: len(values)]):
            centres[idle] = values[np.argsort(-distances, kind="stable")[: len(idle)]]
        error = float(np.square(distances).sum())
        if error >= last_error * (1 - _LEAST_GAIN):
            break
        last_error = error
    return centres.astype(values.dtype)


def spread_rows(rows: Array, count: int, rng: Generator) -> Array:
    """`count` rows that lie far apart, in float64: k-means++ (Arthur and Vassilvitskii, 2007).

    Each is the best of a few that are drawn in proportion to their squared distance from those
    chosen so far.
    """
    size = min(len(rows), max(_SAMPLE_ROWS, 10 * count))
    sample = rows[rng.choice(len(rows), size, replace=False)].astype(np.float64)
    centred = sample - sample.mean(axis=0)
    centred /= np.abs(centred).max() or 1
    lengths = np.square(centred).sum(axis=1)
    columns = np.ascontiguousarray(-2 * centred.T)
    chosen, closest = [], np.full(size, np.inf)
    trials = np.zeros(1, np.intp)
    for _ in range(count):
        squares = centred[trials] @ columns + lengths + lengths[trials, None]
        np.clip(squares, 0, closest, out=squares)
        best = np.argmin(squares.sum(axis=1))
        chosen.append(trials[best])
        closest = squares[best]
        odds = np.cumsum(closest)
        trials = np.searchsorted(odds, rng.random(2 + int(math.log(count))) * odds[-1])
    return sample[chosen]
