"""The Hopfield kernel, for any number of rows and cycles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from encogpy import checks
from encogpy.backends import selection
from encogpy.backends.plan import Array

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import ArrayLike

# A kernel is given about this many weights to visit, so that Ctrl-C is heard within a second.
BURST_WORK = 2**33


class Recall(NamedTuple):
    """Where each probe ended, after how many cycles, and whether the last one changed nothing."""

    states: Array
    cycles: Any
    stable: Any


def read_states(values: ArrayLike, name: str, width: int, off: int = -1) -> Array:
    """One row or many, as new booleans."""
    array = checks.row_or_rows(values, name, width)
    if array.dtype == bool:
        return array.copy()
    on = np.equal(array, 1, order="C")
    if np.count_nonzero(on) + np.count_nonzero(array == off) < on.size:
        place = np.unravel_index(np.argmin(on | (array == off)), on.shape)
        hint = f"; for on and off, pass {name} > 0" if np.isin(array, (-1, 0, 1)).all() else ""
        raise ValueError(
            f"{name} must hold only {off} and 1, or booleans, but "
            f"{name}[{', '.join(map(str, place))}] is {array[place]}{hint}"
        )
    return on


def blocks(rows: int, work_per_row: int) -> Iterator[slice]:
    """Spans of rows that leave a burst room for a few cycles. There is always at least one."""
    step = max(64, BURST_WORK // 4 // max(work_per_row, 2**12))
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def settle(
    weights: Array, thresholds: Array, on: Array, max_cycles: int, simultaneous: bool
) -> Recall:
    """Relax rows of booleans, in place."""
    max_cycles = checks.whole_number(max_cycles, "max_cycles")
    couplings = selection.active.hopfield.Couplings(weights, thresholds)
    cycles, stable = np.zeros(len(on), np.int64), np.zeros(len(on), bool)
    for block in blocks(len(on), weights.size):
        rows: slice | Array = block
        left = max_cycles
        while left and (count := len(stable[rows])):
            burst = min(left, max(1, BURST_WORK // (count * max(weights.size, 2**12))))
            on[rows], taken, stable[rows] = couplings.relax(on[rows], burst, simultaneous)
            cycles[rows] += taken
            rows, left = block.start + np.flatnonzero(~stable[block]), left - burst
    return Recall(on, cycles, stable)
