"""Winners and Kohonen's rule, for any metric and neighbourhood, on finite float64 rows.

Where two units are equally near but for rounding, the plain numpy formula decides. Such ties are
common in a map that starts on repeated rows, and one that fell otherwise would change all after it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from encogpy.backends import selection
from encogpy.backends.maps import search
from encogpy.backends.maps.kinds import Metric
from encogpy.backends.maps.neighborhoods import Neighborhood
from encogpy.backends.numpy import distances as textbook
from encogpy.base import checks
from encogpy.base.arrays import Array

_CALL_WORK = 2**28  # weights times rows in one call of a kernel: a fraction of a second
_CALL_DISTANCES = 2**20
_ROUNDING = 1e-15  # the most that each term of a sum can add to its relative error
_SCREENED_WORK = 2**20  # from here on the screened search repays the check for ties


def _parts(count: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, count, size))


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


@np.errstate(over="ignore", invalid="ignore")
def _referee(metric: Metric, points: Array, row: Array) -> int:
    return int(textbook.of_gaps(row - points, points, row, metric).argmin())


def winners(codebook: Array, rows: Array, metric: Metric) -> Array:
    """Each row's nearest unit, the lowest on a tie."""
    found = np.empty(len(rows), np.intp)
    for part in _parts(
        len(rows), min(_CALL_WORK // codebook.size, 4 * _CALL_DISTANCES // len(codebook))
    ):
        found[part] = _clear_winners(codebook, rows[part], metric)
        if len(doubts := part.start + np.flatnonzero(found[part] < 0)):
            found[doubts] = _close_winners(codebook, rows[doubts], metric)
    if len(found) and found.min() < 0:
        checks.finite(codebook, "weights", np.float64)
        raise ValueError(f"row {found.argmin()} is too far from the weights to measure")
    return found


def _clear_winners(codebook: Array, rows: Array, metric: Metric) -> Array:
    if (
        metric != Metric.EUCLIDEAN
        or len(rows) * codebook.size < _SCREENED_WORK
        or len(codebook) < 64
    ):
        return selection.active.distances.closest(codebook, rows, metric)
    found = []
    for block, two, nearest in search.searched(codebook, rows, ranks=2):
        gaps = block - codebook[two[:, 1]]
        margin = 1 + _ROUNDING * (codebook.shape[1] + 4)
        found.append(np.where(np.vecdot(gaps, gaps) > nearest * nearest * margin, two[:, 0], -1))
    return np.concatenate(found)


@np.errstate(over="ignore", invalid="ignore")
def _close_winners(codebook: Array, rows: Array, metric: Metric) -> Array:
    """The kernel names each row's rivals, and the plain formula ranks them. -1 if it overflows."""
    rough = selection.active.distances.measure(codebook, rows, metric)
    least = rough.min(axis=1, keepdims=True)
    slack = _ROUNDING * (codebook.shape[1] + 4) * (abs(least) + (metric == Metric.COSINE))
    row, unit = np.divmod(np.flatnonzero(rough <= least + slack), len(codebook))
    is_sound = np.isfinite(rough).all(axis=1)
    rough.fill(np.inf)
    for pairs in _parts(len(row), _CALL_DISTANCES // 16 // codebook.shape[1]):
        x, points = rows[row[pairs]], codebook[unit[pairs]]
        rough[row[pairs], unit[pairs]] = textbook.of_gaps(x - points, points, x, metric)
    return np.where(is_sound, rough.argmin(axis=1), -1)


def pull(
    codebook: Array, row: Any, winner: int, rate: float, radius: float, reach: Neighborhood
) -> None:
    """One step of Kohonen's rule around a given winner, for a row as a user gives it."""
    kernel = selection.active.maps.pull
    if not kernel(codebook, row, winner, rate, radius, *reach):
        kernel(codebook, as_row(row, "x", codebook), winner, rate, radius, *reach)


def adapt(
    codebook: Array,
    rows: Array,
    order: Array,
    rates: Array,
    radii: Array,
    reach: Neighborhood,
    metric: Metric,
    *,
    forced: Array | None = None,
    distortion: bool = False,
) -> float:
    """The kernel of that name for any number of steps. Returns the sum of its distances."""
    total = 0.0
    for part in _parts(len(order), _CALL_WORK // (codebook.size + 4 * len(codebook))):
        steps = order[part], rates[part], radii[part]
        _, distances = selection.active.maps.adapt(
            *(codebook, rows, *steps, reach.down, reach.across, reach.form, None, metric),
            by_columns=reach.by_columns,
            forced=None if forced is None else forced[part],
            referee=partial(_referee, metric),
            distortion=distortion,
        )
        total += float(distances.sum())
    return total


def distortion(
    codebook: Array, rows: Array, found: Array, reach: Neighborhood, radius: float
) -> float:
    """The sum of every row's Euclidean distance to every unit, each times that unit's share."""
    total, ranking = 0.0, np.argsort(found, kind="stable")
    for part in _parts(
        len(rows), min(_CALL_WORK // codebook.size, _CALL_DISTANCES // len(codebook))
    ):
        busy, firsts = np.unique(found[ranking[part]], return_index=True)
        apart = selection.active.distances.measure(codebook, rows[ranking[part]], Metric.EUCLIDEAN)
        sums = np.add.reduceat(apart, firsts)
        total += sum(sums[k] @ reach.shares(unit, radius) for k, unit in enumerate(busy.tolist()))
    return total
