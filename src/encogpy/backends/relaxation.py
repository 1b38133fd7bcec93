"""The Hopfield kernels, for any number of rows and cycles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from encogpy.backends import selection
from encogpy.base import checks, chunks
from encogpy.base.arrays import Array
from encogpy.migrations import stored

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from numpy.typing import ArrayLike, DTypeLike

_LEAST_WORK = 2**12  # what a row costs in each cycle, however few the weights
_SIGNS = np.array([-1.0, 1.0])
_FEW_VALUES = 1024  # for fewer, a look-up is quicker than arithmetic


@stored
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
    on = selection.active.hopfield.booleans(array, off)
    if on is None:
        place = np.unravel_index(np.argmin(np.isin(array, (off, 1))), array.shape)
        hint = f"; for on and off, pass {name} > 0" if np.isin(array, (-1, 0, 1)).all() else ""
        raise ValueError(
            f"{name} must hold only {off} and 1, or booleans, but "
            f"{name}[{', '.join(map(str, place))}] is {array[place]}{hint}"
        )
    return on


def signed(on: Array, dtype: DTypeLike) -> Array:
    """Booleans as -1 and 1."""
    if on.size < _FEW_VALUES:
        return _SIGNS.take(on).astype(dtype, copy=False)
    small = on.view(np.int8) + on.view(np.int8)
    small -= 1
    return small.astype(dtype)


def blocks(rows: int, work_per_row: int) -> Iterator[slice]:
    """Spans of rows that leave a burst room for a few cycles. There is always at least one."""
    size = chunks.rows_within(chunks.RECALL_WORK // 4, max(work_per_row, _LEAST_WORK), least=64)
    return chunks.slices(max(rows, 1), size)


def settle(
    weights: Array, thresholds: Array, on: Array, max_cycles: int, simultaneous: bool
) -> Recall:
    """Relax rows of booleans, in place."""
    relax = selection.active.hopfield.Couplings(weights, thresholds).relax
    return _in_bursts(relax, on, max_cycles, simultaneous, weights.size)


def exchange(
    there: tuple[Array, Array], back: tuple[Array, Array], on: Array, max_cycles: int
) -> Recall:
    """Relax two layers that lie side by side in `on`, given the weights and thresholds each way."""
    prepare = selection.active.hopfield.Couplings
    return _in_bursts(prepare(*there).exchange, on, max_cycles, prepare(*back), 2 * there[0].size)


def _in_bursts(
    kernel: Callable[[Array, int, Any], tuple[Array, Array]],
    on: Array,
    max_cycles: int,
    setting: object,
    weights: int,
) -> Recall:
    def burst(rows: Array, left: int) -> tuple[Array, Array, int]:
        cycle_work = (len(rows) or 1) * max(weights, _LEAST_WORK)
        most = min(left, chunks.rows_within(chunks.RECALL_WORK, cycle_work))
        return *kernel(rows, most, setting), left - most

    max_cycles, parts = checks.whole_number(max_cycles, "max_cycles"), []
    for block in blocks(len(on), weights):
        states = on[block]
        cycles, stable, left = burst(states, max_cycles)
        while left and len(rows := np.flatnonzero(~stable)):
            taken, stable[rows], left = burst(moving := states[rows], left)
            states[rows] = moving
            cycles[rows] += taken
        parts.append((cycles, stable))
    joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    return Recall(on, *joined)
