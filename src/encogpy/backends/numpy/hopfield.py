"""Relaxes ±1 states, which are held as booleans."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from encogpy.base.arrays import Array

__all__ = ["Couplings", "booleans"]


def booleans(values: Array, off: int) -> Array | None:
    """True where a value is 1; or None, if some value is neither that nor `off`."""
    on: Array = np.equal(values, 1, order="C")
    return on if np.count_nonzero(on) + np.count_nonzero(values == off) == on.size else None


def sizes_of(weights: Array, offsets: Array) -> Array:
    """The sum of the absolute weights into each neuron, which bounds its field."""
    with np.errstate(over="ignore"):
        sizes = np.abs(weights).sum(axis=0) + np.abs(offsets)
    if not (sizes < 1e300).all():
        neuron = np.argmin(sizes < 1e300)
        raise ValueError(f"the weights into neuron {neuron} must be finite and sum to under 1e300")
    return sizes


class Couplings:
    """A matrix from sources to targets, ready for as long as its weights stay unchanged.

    A target's field is `states @ weights + offsets`. Its sign is always that of the exact sum, so
    a tie is a tie on every backend, and no order of addition can turn it.
    """

    def __init__(self, weights: Array, offsets: Array) -> None:
        self._weights = np.asfortranarray(weights, np.float64)
        self._offsets = np.asarray(offsets, np.float64)
        sizes = sizes_of(self._weights, self._offsets)
        whole = (np.rint(weights) == weights).all(axis=0) & (np.rint(offsets) == offsets)
        rounding = np.nextafter(sizes * ((len(weights) + 1) * 2.0**-52), np.inf)
        self._rounding = np.where(whole & (sizes < 2**53), 0, rounding)

    def _signs(self, values: Array, targets: slice = slice(0, None)) -> Array:
        """-1, 0 or 1 for each row of ±1 values and each target."""
        fields = values @ self._weights[:, targets] + self._offsets[targets]
        for row, k in zip(*np.nonzero(np.abs(fields) < self._rounding[targets]), strict=True):
            j = targets.start + k
            fields[row, k] = math.fsum([*values[row] * self._weights[:, j], self._offsets[j]])
        return np.sign(fields).astype(np.int8)

    def relax(self, states: Array, max_cycles: int, simultaneous: bool) -> tuple[Array, Array]:
        """Turn on the neurons whose field is positive, and off the rest, until nothing changes.

        A cycle updates each neuron once: in index order, or all from the same state. The states
        change in place. Returns each row's number of cycles, and whether the last changed nothing.
        """

        def cycle(before: Array) -> Array:
            after = self._signs(2.0 * before - 1) > 0
            if not simultaneous and (moving := (after != before).any(axis=1)).any():
                after[moving] = self._sweep(before[moving])
            return after

        return _repeat(cycle, states, max_cycles)

    def exchange(self, states: Array, max_cycles: int, back: Couplings) -> tuple[Array, Array]:
        """As `relax`, for rows of the sources and then the targets, which `back` joins to them.

        A cycle gives the targets the signs of their fields, and then the sources. A neuron whose
        field is zero keeps its value.
        """

        def cycle(before: Array) -> Array:
            sources, targets = np.split(before, [len(self._weights)], axis=1)
            targets = self._signs(2.0 * sources - 1) + targets > 0
            return np.hstack([back._signs(2.0 * targets - 1) + sources > 0, targets])

        return _repeat(cycle, states, max_cycles)

    def _sweep(self, states: Array) -> Array:
        values = 2.0 * states - 1
        for j in range(values.shape[1]):
            neuron = slice(j, j + 1)
            values[:, neuron] = np.where(self._signs(values, neuron) > 0, 1, -1)
        return values > 0


def _repeat(cycle: Callable[[Array], Array], states: Array, most: int) -> tuple[Array, Array]:
    cycles, stable = np.zeros(len(states), np.int64), np.zeros(len(states), bool)
    for _ in range(most):
        rows = np.flatnonzero(~stable)
        if not rows.size:
            break
        before = states[rows]
        states[rows] = after = cycle(before)
        stable[rows] = (after == before).all(axis=1)
        cycles[rows] += 1
    return cycles, stable
