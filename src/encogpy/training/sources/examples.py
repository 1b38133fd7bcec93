"""Checks what a user gives a supervised trainer, and puts it in one form."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from encogpy.backends.engine import Engine
from encogpy.base import checks, disk
from encogpy.base.arrays import Array
from encogpy.plan.plan import Plan

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Cut: TypeAlias = "tuple[slice, Array | None]"
"""Some rows, and the lengths of the sequences among them."""


class Examples(NamedTuple):
    """Rows of the right widths, not yet copied or converted."""

    inputs: Array
    ideals: Array
    row_weights: Array | None
    lengths: Array | None  # of the sequences, for a recurrent plan
    first_row: int = 0  # among those that the user gave

    @classmethod
    def checked(
        cls, plan: Plan, inputs: ArrayLike, ideals: ArrayLike, row_weights: ArrayLike | None = None
    ) -> Examples:
        if plan.memories and checks.are_sequences(inputs, plan.input_count):
            return cls(*_join(plan, inputs, ideals, row_weights))
        given: Any = inputs
        is_sparse = isinstance(given, disk.SparseRows)
        inputs = given if is_sparse else checks.table(given, "inputs", plan.input_count)
        ideals = checks.table(ideals, "ideals", plan.output_count)
        rows = len(inputs)
        if len(ideals) != rows:
            raise ValueError(f"inputs have {rows} rows, but ideals have {len(ideals)}")
        if not rows:
            raise ValueError("there are no rows to train on")
        weights = None if row_weights is None else vector(row_weights, rows, "row_weights")
        return cls(inputs, ideals, weights, np.array([rows]) if plan.memories else None)

    @property
    def is_mapped(self) -> bool:
        """Whether some of them are in a file."""
        return any(map(_is_read_in_parts, self[:3]))

    def owned(self) -> Examples:
        """With a copy of each array that is not in a file."""
        return Examples(*(each if _is_read_in_parts(each) else copy.copy(each) for each in self))  # type: ignore[arg-type]

    def batch_count(self, batch_size: int | None) -> int:
        """How many batches of so many rows, or sequences, they make."""
        count = len(self.inputs if self.lengths is None else self.lengths)
        return -(-count // (batch_size or count))

    def part(self, rows: slice, lengths: Array | None) -> Examples:
        weights = None if self.row_weights is None else self.row_weights[rows]
        first = self.first_row + rows.start
        return Examples(self.inputs[rows], self.ideals[rows], weights, lengths, first)

    def listed(self, rows: Array) -> Examples:
        weights = None if self.row_weights is None else self.row_weights[rows]
        return Examples(disk.take(self.inputs, rows), disk.take(self.ideals, rows), weights, None)

    def spans(self, starts: Array, lengths: Array) -> Examples:
        """A sequence from each of those rows, of each of those lengths."""
        parts = [self.part(slice(k, k + n), None) for k, n in zip(starts, lengths, strict=True)]
        inputs, ideals, weights, *_ = zip(*parts, strict=True)
        joined = None if self.row_weights is None else disk.join(weights)
        return Examples(disk.join(inputs), disk.join(ideals), joined, lengths)

    def groups(self, firsts: Any) -> list[Cut]:
        """The sequences in groups, with a new one starting at each of `firsts`."""
        assert self.lengths is not None
        groups = np.split(self.lengths, firsts)
        ends = np.cumsum([0, *(group.sum() for group in groups)]).tolist()
        return [(slice(*rows), group) for rows, group in zip(pairwise(ends), groups, strict=True)]

    def each(self, engine: Engine) -> Callable[[Callable[[Examples], Any]], Iterator[Any]]:
        """An `OverParts` for these rows. Its parts may cut across sequences."""
        calls = engine.calls(len(self.inputs))
        return lambda function: (function(self.part(rows, None)) for rows in calls)


def _is_read_in_parts(array: object) -> bool:
    return isinstance(array, (disk.Joined, disk.SparseRows)) or disk.is_mapped(array)


def vector(values: ArrayLike, count: int, name: str) -> Array:
    array = checks.numbers(values, name)
    if array.shape != (count,):
        raise ValueError(f"{name} must have shape ({count},), got {array.shape}")
    return array


def _join(
    plan: Plan, inputs: Any, ideals: Any, row_weights: Any
) -> tuple[Array, Array, Array | None, Array]:
    """Several sequences end to end, and their lengths."""

    def joined(sequences: Any, name: str, width: int, flat: bool = False) -> tuple[Any, Array]:
        if len(sequences) != len(inputs):
            raise ValueError(f"inputs have {len(inputs)} sequences, but {name} {len(sequences)}")
        column = (slice(None), 0) if flat else ...
        if isinstance(sequences, np.ndarray) and sequences.dtype != object:
            steps = len(checks.table(sequences[0], f"{name}[0]", width))
            if len(sequences) == 1 or sequences.strides[0] == steps * sequences[0].strides[0]:
                rows = checks.numbers(sequences, name).reshape(-1, width)  # a view
                return rows[column], np.full(len(sequences), steps)
        found = [checks.table(k, f"{name}[{n}]", width)[column] for n, k in enumerate(sequences)]
        join = disk.Joined if any(map(disk.is_mapped, found)) else np.concatenate
        return join(found), np.array([len(each) for each in found])

    def alike(sequences: Any, name: str, width: int, flat: bool = False) -> Array:
        rows, found = joined(sequences, name, width, flat)
        if (found != lengths)[k := (found != lengths).argmax()]:
            raise ValueError(f"inputs[{k}] has {lengths[k]} rows, but {name}[{k}] {found[k]}")
        return rows

    if not len(inputs):
        raise ValueError("there are no sequences to train on")
    rows, lengths = joined(inputs, "inputs", plan.input_count)
    if not lengths.all():
        raise ValueError(f"inputs[{lengths.argmin()}] has no rows")
    answers = alike(ideals, "ideals", plan.output_count)
    weights = None if row_weights is None else alike(row_weights, "row_weights", 1, flat=True)
    return rows, answers, weights, lengths
