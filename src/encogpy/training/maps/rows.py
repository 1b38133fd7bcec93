"""The rows that a map learns from: copied, left in their file, or left on a cluster."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from encogpy.backends import selection
from encogpy.backends.maps import search
from encogpy.base import checks, cluster, disk
from encogpy.base.arrays import Array


@dataclass(frozen=True)
class _Columns:
    """Each column's sum and count, and the largest size of a value. They add up with `+`."""

    sums: Array
    counts: Array
    size: float

    def __add__(self, other: _Columns) -> _Columns:
        return _Columns(
            self.sums + other.sums, self.counts + other.counts, max(self.size, other.size)
        )

    def means(self, dtype: np.dtype[Any]) -> Array:
        sums, counts = self.sums[0], self.counts[0]
        if not counts.all():
            raise ValueError(f"column {counts.argmin()} has no values: every one is missing (NaN)")
        limits = np.finfo(dtype)
        if 0 < self.size < math.sqrt(limits.tiny) / float(limits.eps) ** 0.5:
            raise ValueError(
                f"values of {self.size:g} are too small to square in {dtype}; scale them"
            )
        return sums / counts


def _inspect(rows: Array, dtype: np.dtype[Any], first_row: int = 0) -> _Columns:
    # Beyond this, the squared distances would overflow.
    largest = min(math.sqrt(np.finfo(dtype).max / 64 / rows.shape[1]), 1e140)
    found = _Columns(np.zeros((1, rows.shape[1])), np.zeros((1, 1)), 0.0)
    for place, block in search.blocks(rows, 1):
        sums, counts = selection.active.nearest.tally(block, np.zeros(len(block), np.intp), 1)
        size = max(0.0, float(np.fmax.reduce(block, None)), -float(np.fmin.reduce(block, None)))
        if size > largest or (counts < len(block)).all():
            bad = (np.abs(block) > np.float64(largest)).any(axis=1) | np.isnan(block).all(axis=1)
            if bad.any():
                search.refuse_row(block[bad.argmax()], first_row + place.start + int(bad.argmax()))
        found += _Columns(sums, counts, size)
    return found


def own_rows(rows: Any, dtype: np.dtype[Any]) -> tuple[Any, Array]:
    """Checked rows that may have missing values, and the mean of each column.

    They are a copy, unless they are in a file or a Dask array.
    """
    if not len(rows):
        raise ValueError("there are no rows to train on")
    if cluster.is_dask(rows):
        spread = PartitionedRows(rows, dtype)
        return spread, spread.means
    means = _inspect(rows, dtype).means(dtype)
    return rows if disk.is_mapped(rows) else rows.astype(dtype, order="C"), means


def totals(codebook: Array, rows: Array | PartitionedRows) -> search.Totals:
    """What a batch update needs of the rows."""
    if isinstance(rows, PartitionedRows):
        return rows.partitions.total(partial(_totals, codebook))
    return search.totals(codebook, rows)


class PartitionedRows:
    """Rows on a cluster. Indexing fetches the few that a map starts from."""

    def __init__(self, rows: Any, dtype: np.dtype[Any]) -> None:
        self._count = len(rows)
        self.partitions = cluster.Partitions.of(partial(_prepare, dtype), rows)
        self.means = self.partitions.total(_columns).means(dtype)
        self.partitions.even_out()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, listed: Array) -> Array:
        wanted, places = np.unique(listed, return_inverse=True)
        return np.concatenate(self.partitions.each(partial(_among, wanted)))[places]

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return self[np.arange(self._count)]


_Partition = tuple[int, Any, _Columns]  # its first row's number, its rows, and their columns


def _prepare(dtype: np.dtype[Any], first_row: int, rows: Array) -> _Partition:
    rows = checks.numbers(rows, "rows")
    columns = _inspect(rows, dtype, first_row)
    return first_row, checks.cast(rows, dtype), columns


def _columns(partition: _Partition) -> _Columns:
    return partition[2]


def _totals(codebook: Array, partition: _Partition) -> search.Totals:
    return search.totals(codebook, partition[1])


def _among(wanted: Array, partition: _Partition) -> Array:
    first, rows, _ = partition
    return rows[wanted[(first <= wanted) & (wanted < first + len(rows))] - first]
