"""A file for each operation, with these functions of a `Crossing`.

forward(crossing)
    What the link brings to its target's sums, in a new array.
backward(crossing, delta)
    The derivatives for each of its sources, from those for the sums.
gradient(crossing, delta, out)
    If it has a matrix: add that matrix's gradient to `out`.
weight_slopes(crossing)
    If it has a matrix: each sum's derivative for each weight of its column, as an array that
    broadcasts to (rows of data, rows of the matrix, columns).
"""

from __future__ import annotations

from typing import Any, NamedTuple

from encogpy.base.arrays import Array


class Noise(NamedTuple):
    """The counters from which some rows' random numbers are made."""

    seed: int
    first_row: int
    time: int


class Crossing(NamedTuple):
    """Some rows on their way over a link."""

    operation: Any
    sources: list[Array]
    matrix: Any  # None if it has none
    size: int  # the target's units
    target: int = 0  # and its place in the plan
    noise: Noise | None = None

    @property
    def source(self) -> Array:
        return self.sources[0]
