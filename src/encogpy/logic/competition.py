"""Which unit of a bare codebook wins a row, by any metric. Rows are finite and float64.

The kernels add up a distance in another order than numpy does. Where two units are equally near
but for that rounding, the plain numpy formula decides. Such ties are common in a map that starts on
repeated rows, and in online training one different winner would change every later step.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from encogpy.backends import selection
from encogpy.backends.maps import search
from encogpy.backends.maps.neighborhoods import Neighborhood
from encogpy.backends.numpy import distances as textbook
from encogpy.base import checks, chunks
from encogpy.base.arrays import Array
from encogpy.plan.maps import Metric

_ROUNDING = 1e-15  # the most that each term of a sum can add to its relative error
# From this much work and this many units on, the screened search repays its extra check for ties.
_SCREENED_WORK = 2**20
_SCREENED_UNITS = 64


def _calls(rows: int, codebook: Array, most_distances: int) -> Iterator[slice]:
    """The rows for each call of a kernel that measures them against every unit."""
    by_work = chunks.rows_within(chunks.DISTANCE_WORK, codebook.size)
    return chunks.slices(rows, min(by_work, chunks.rows_within(most_distances, len(codebook))))


def as_row(values: Any, name: str, codebook: Array) -> Array:
    """One row as the kernels take it."""
    row = checks.numbers(values, name)
    if row.size != codebook.shape[1] or row.shape[-1:] not in ((), (row.size,)):
        raise ValueError(
            f"{name} must be a row of {codebook.shape[1]} values, got shape {row.shape}"
        )
    return checks.finite(row.ravel(), name, np.float64)


def as_rows(values: Any, name: str, codebook: Array) -> Array:
    return checks.finite(checks.table(values, name, codebook.shape[1]), name, np.float64)


def distances(codebook: Array, row: Array, metric: Metric) -> Array:
    """From one checked row to every unit."""
    return selection.active.distances.measure(codebook, row[None], metric)[0]


@np.errstate(over="ignore", invalid="ignore")
def break_tie(metric: Metric, points: Array, row: Array) -> int:
    """The index of the point that the plain formula puts nearest."""
    return int(textbook.of_gaps(row - points, points, row, metric).argmin())


def winner(codebook: Array, x: Any, metric: Metric) -> int:
    """The nearest unit to one row, as a user gives it."""
    # The kernel gives -1 for a row that needs checking or converting, and also for a near tie.
    if (unit := selection.active.distances.closest_to_row(codebook, x, metric)) >= 0:
        return unit
    row = as_row(x, "x", codebook)
    if (unit := selection.active.distances.closest_to_row(codebook, row, metric)) >= 0:
        return unit
    return winners(codebook, row[None], metric).item()


def winners(codebook: Array, rows: Array, metric: Metric) -> Array:
    """Each row's nearest unit, the lowest on a tie."""
    found = np.empty(len(rows), np.intp)
    for part in _calls(len(rows), codebook, chunks.CALL_VALUES):
        found[part] = _clear_winners(codebook, rows[part], metric)
        if len(ties := part.start + np.flatnonzero(found[part] < 0)):
            found[ties] = _tied_winners(codebook, rows[ties], metric)
    if len(found) and found.min() < 0:
        checks.finite(codebook, "weights", np.float64)
        raise ValueError(f"row {found.argmin()} is too far from the weights to measure")
    return found


def _clear_winners(codebook: Array, rows: Array, metric: Metric) -> Array:
    """Each row's nearest unit, or -1 where rounding could decide."""
    is_large = len(rows) * codebook.size >= _SCREENED_WORK and len(codebook) >= _SCREENED_UNITS
    if metric != Metric.EUCLIDEAN or not is_large:
        return selection.active.distances.closest(codebook, rows, metric)
    found = []
    for block, two, nearest in search.searched(codebook, rows, ranks=2):
        gaps = block - codebook[two[:, 1]]
        margin = 1 + _ROUNDING * (codebook.shape[1] + 4)
        found.append(np.where(np.vecdot(gaps, gaps) > nearest * nearest * margin, two[:, 0], -1))
    return np.concatenate(found)


@np.errstate(over="ignore", invalid="ignore")
def _tied_winners(codebook: Array, rows: Array, metric: Metric) -> Array:
    """The kernel finds each row's tied units, and the plain formula ranks them. -1 on overflow."""
    rough = selection.active.distances.measure(codebook, rows, metric)
    least = rough.min(axis=1, keepdims=True)
    slack = _ROUNDING * (codebook.shape[1] + 4) * (abs(least) + (metric == Metric.COSINE))
    row, unit = np.divmod(np.flatnonzero(rough <= least + slack), len(codebook))
    is_finite = np.isfinite(rough).all(axis=1)
    rough.fill(np.inf)
    for pairs in chunks.slices(
        len(row), chunks.rows_within(chunks.CACHE_VALUES, codebook.shape[1])
    ):
        x, points = rows[row[pairs]], codebook[unit[pairs]]
        rough[row[pairs], unit[pairs]] = textbook.of_gaps(x - points, points, x, metric)
    return np.where(is_finite, rough.argmin(axis=1), -1)


def distortion(
    codebook: Array, rows: Array, found: Array, neighborhood: Neighborhood, radius: float
) -> float:
    """The sum of every row's Euclidean distance to every unit, each times that unit's share."""
    # In order of their winners, so that the rows of one winner need its shares only once.
    total, ranking = 0.0, np.argsort(found, kind="stable")
    for part in _calls(len(rows), codebook, chunks.WINDOW_VALUES):
        units, firsts = np.unique(found[ranking[part]], return_index=True)
        apart = selection.active.distances.measure(codebook, rows[ranking[part]], Metric.EUCLIDEAN)
        sums = np.add.reduceat(apart, firsts)
        shares = (neighborhood.shares(unit, radius) for unit in units.tolist())
        total += sum(map(np.matmul, sums, shares))
    return total
