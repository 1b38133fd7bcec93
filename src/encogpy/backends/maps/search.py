"""The nearest-unit kernels, for any number of rows of any numeric type."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NoReturn

import numpy as np

from encogpy.backends import selection
from encogpy.base import checks, chunks
from encogpy.base.arrays import Array

_ROWS_FOR_EACH_UNIT = 4  # at least, in a call, since each call prepares the codebook anew

_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


@dataclass
class Totals:
    """What a batch update needs of the rows. The totals of separate blocks add up with `+`.

    Attributes
    ----------
    sums, counts
        Of the values that each unit won, as the kernel `tally` gives them.
    distance
        The sum of the rows' distances to their winners.
    """

    sums: Array
    counts: Array
    distance: float

    def __add__(self, other: Totals) -> Totals:
        return Totals(
            self.sums + other.sums, self.counts + other.counts, self.distance + other.distance
        )


def _rows_per_call(units: int, inputs: int) -> int:
    wanted = chunks.rows_within(chunks.CALL_VALUES, inputs, least=_ROWS_FOR_EACH_UNIT * units)
    return max(64, min(wanted, chunks.rows_within(chunks.SEARCH_WORK, units * (inputs + 4))))


def _floats(rows: Array) -> Array:
    return checks.cast(rows, _SINGLE if rows.dtype == _SINGLE else _DOUBLE)


def blocks(rows: Array, units: int) -> Iterator[tuple[slice, Array]]:
    """The rows as floats, a kernel call's worth at a time, each with its place among them."""
    for place in chunks.slices(len(rows), _rows_per_call(units, rows.shape[1])):
        yield place, _floats(rows[place])


def _search(codebook: Array, block: Array, ranks: int, first_row: int) -> tuple[Array, Array]:
    winners, distances = selection.active.nearest.nearest(codebook, block, ranks)
    # argmax finds a NaN before any number, and is the quickest look at a few rows.
    if len(block) and not distances[worst := distances.argmax()] < math.inf:
        refuse_row(block[worst], first_row + worst)
    return winners, distances


def searched(codebook: Array, rows: Array, ranks: int = 1) -> Iterator[tuple[Array, Array, Array]]:
    """Each block of rows, with its winners as (rows, ranks) and its distances."""
    for place, block in blocks(rows, len(codebook)):
        yield block, *_search(codebook, block, ranks, place.start)


def nearest(codebook: Array, rows: Array) -> tuple[Array, Array]:
    """Each row's nearest unit, and its distance."""
    if len(rows) <= _rows_per_call(*codebook.shape):
        winners, distances = _search(codebook, _floats(rows), 1, 0)
        return winners.ravel(), distances
    winners, distances = np.empty((len(rows), 1), np.intp), np.empty(len(rows))
    for place, block in blocks(rows, len(codebook)):
        winners[place], distances[place] = _search(codebook, block, 1, place.start)
    return winners.ravel(), distances


def totals(codebook: Array, rows: Array) -> Totals:
    """The totals of at least one row."""
    size = _rows_per_call(*codebook.shape)
    if len(rows) <= size:
        return _block_totals(codebook, rows, 0)
    places = chunks.slices(len(rows), size)
    return reduce(add, (_block_totals(codebook, rows[place], place.start) for place in places))


def _block_totals(codebook: Array, rows: Array, first_row: int) -> Totals:
    kernels, block = selection.active.nearest, _floats(rows)
    winners, distances = kernels.nearest(codebook, block)
    if not (distance := float(np.add.reduce(distances))) < math.inf:
        refuse_row(block[worst := int(distances.argmax())], first_row + worst)
    sums, counts = kernels.tally(block, winners.ravel(), len(codebook))
    return Totals(sums, counts, distance)


def nearest_among(codebook: Array, chosen: Array) -> Array:
    """For each unit, a place in `chosen`: its own, or else that of the nearest unit there."""
    places = nearest(codebook[chosen], codebook)[0]
    places[chosen] = np.arange(len(chosen))
    return places


def refuse_row(row: Array, index: int) -> NoReturn:
    """Say why a row has no distance."""
    if np.isnan(row).all():
        raise ValueError(f"row {index} has no values: every one is missing (NaN)")
    column = int(np.nanargmax(np.abs(row)))
    why = ", too large to square" if np.isfinite(row[column]) else ""
    raise ValueError(
        f"rows must be finite or NaN, but rows[{index}, {column}] is {row[column]}{why}"
    )
