"""Distances from rows to units, by any metric. Rows have the codebook's precision."""

from __future__ import annotations

from typing import Any

import numpy as np

from encogpy.base import chunks
from encogpy.base.arrays import Array
from encogpy.plan.maps import Metric

__all__ = ["closest", "closest_to_row", "measure"]


def of_gaps(gaps: Array, codebook: Array, rows: Array, metric: Metric) -> Array:
    """The distances along the last axis, given `rows - codebook`."""
    match Metric(metric):
        case Metric.EUCLIDEAN:
            return np.sqrt((gaps * gaps).sum(axis=-1))
        case Metric.MANHATTAN:
            return np.abs(gaps).sum(axis=-1)
        case Metric.CHEBYSHEV:
            return np.abs(gaps).max(axis=-1, initial=0)
        case Metric.EXCESS:
            return gaps.max(axis=-1, initial=-np.inf)
        case Metric.PRODUCT:
            return -(codebook * rows).sum(axis=-1)
        case Metric.COSINE:
            lengths = np.linalg.norm(codebook, axis=-1) * np.sqrt(np.vecdot(rows, rows))
            return 1 - (codebook * rows).sum(axis=-1) / (lengths + 1e-8)


@np.errstate(over="ignore", invalid="ignore")
def measure(codebook: Array, rows: Array, metric: Metric) -> Array:
    """The distance from each row to each unit, as (rows, units)."""
    if rows.shape[1] != codebook.shape[1]:
        raise ValueError(f"expected {rows.shape[1]} columns, got {codebook.shape[1]}")
    if not codebook.size:
        raise ValueError("the codebook is empty")
    distances = np.empty((len(rows), len(codebook)), codebook.dtype)
    for part in chunks.slices(len(rows), chunks.rows_within(chunks.CACHE_VALUES, codebook.size)):
        block = rows[part, None]
        distances[part] = of_gaps(block - codebook, codebook, block, metric)
    return distances


def closest(codebook: Array, rows: Array, metric: Metric) -> Array:
    """Each row's nearest unit by this module's `measure`, the lowest on a tie; or else -1.

    A kernel gives -1 for a row that is not finite, or whose distances are not; and may give it
    where the order of a sum could decide the winner.
    """
    distances = measure(codebook, rows, metric)
    sound = np.isfinite(distances).all(axis=1) & np.isfinite(rows).all(axis=1)
    return np.where(sound, distances.argmin(axis=1), -1)


def closest_to_row(codebook: Array, row: Any, metric: Metric) -> int:
    """A short cut for one row; -1 also for anything but a contiguous array like a unit's."""
    return int(closest(codebook, row[None], metric)[0]) if is_plain_row(row, codebook) else -1


def is_plain_row(row: Any, codebook: Array) -> bool:
    like = type(row) is np.ndarray and row.dtype == codebook.dtype
    return like and row.shape == codebook.shape[1:] and row.flags.c_contiguous
