"""Checks what a user gives a supervised trainer, and puts it in one form."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from encogpy import checks
from encogpy.backends.plan import Array, Plan

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Examples(NamedTuple):
    """Rows of the right widths, not yet copied or converted."""

    inputs: Array
    ideals: Array
    row_weights: Array
    lengths: Array | None  # of the sequences, for a recurrent plan

    @classmethod
    def checked(
        cls, plan: Plan, inputs: ArrayLike, ideals: ArrayLike, row_weights: ArrayLike | None = None
    ) -> Examples:
        lengths = None
        if plan.memories and _is_many(inputs, plan.input_count):
            inputs, ideals, row_weights, lengths = _join(plan, inputs, ideals, row_weights)
        inputs = checks.table(inputs, "inputs", plan.input_count)
        ideals = checks.table(ideals, "ideals", plan.output_count)
        rows = len(inputs)
        if len(ideals) != rows:
            raise ValueError(f"inputs have {rows} rows, but ideals have {len(ideals)}")
        if not rows:
            raise ValueError("there are no rows to train on")
        if plan.memories and lengths is None:
            lengths = np.array([rows])
        return cls(inputs, ideals, checked_weights(row_weights, rows), lengths)

    def class_weights(self, choice: ArrayLike | str) -> Array:
        """A weight for each class: as given, or "balanced" so that all classes count alike."""
        count = max(2, self.ideals.shape[1])
        if not isinstance(choice, str):
            return checked_weights(choice, count, "class_weights")
        checks.one_of(choice, "class_weights", "balanced")
        totals = np.bincount(self._classes(), self.row_weights, count)
        return np.divide(1, totals, out=np.zeros(count), where=totals > 0)

    def weighted(self, class_weights: Array | None) -> Examples:
        if class_weights is None:
            return self
        product = self.row_weights * class_weights[self._classes()]
        return self._replace(row_weights=checked_weights(product, len(product), "class_weights"))

    def _classes(self) -> Array:
        """The largest ideal of each row; a single output is class 1 if it is at least 0.5."""
        if self.ideals.shape[1] == 1:
            return (self.ideals[:, 0] >= 0.5).astype(np.intp)
        return self.ideals.argmax(axis=1)


def checked_weights(values: ArrayLike | None, count: int, name: str = "row_weights") -> Array:
    """Scaled so that the largest is 1, which any precision can hold."""
    if values is None:
        return np.broadcast_to(1.0, count)
    weights = checks.numbers(values, name)
    if weights.shape != (count,):
        raise ValueError(f"{name} must have shape ({count},), got {weights.shape}")
    weights = checks.finite(weights, name, np.float64)
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError(f"{name} must not be negative, nor all zero")
    return weights / weights.max()


def _is_many(inputs: Any, width: int) -> bool:
    """Whether these are several sequences, and not the rows of one."""
    if not isinstance(inputs, list | tuple):
        return np.ndim(inputs) == 3
    first = checks.numbers(inputs[0], "inputs") if inputs else np.empty(())
    if first.ndim == 1 and width == 1:
        return any(np.size(each) != 1 for each in inputs)
    return first.ndim == 2


def _join(
    plan: Plan, inputs: Any, ideals: Any, row_weights: Any
) -> tuple[Array, Array, Array | None, Array]:
    """Several sequences end to end, and their lengths."""

    def tables(sequences: Any, name: str, width: int) -> list[Array]:
        if len(sequences) != len(inputs):
            raise ValueError(f"inputs have {len(inputs)} sequences, but {name} {len(sequences)}")
        found = [checks.table(each, f"{name}[{k}]", width) for k, each in enumerate(sequences)]
        for k, each in enumerate(found):
            if len(each) != lengths.setdefault(k, len(each)):
                raise ValueError(f"inputs[{k}] has {lengths[k]} rows, but {name}[{k}] {len(each)}")
            if not len(each):
                raise ValueError(f"{name}[{k}] has no rows")
        return found

    if not len(inputs):
        raise ValueError("there are no sequences to train on")
    lengths: dict[int, int] = {}
    return (
        np.concatenate(tables(inputs, "inputs", plan.input_count)),
        np.concatenate(tables(ideals, "ideals", plan.output_count)),
        None
        if row_weights is None
        else np.concatenate(tables(row_weights, "row_weights", 1))[:, 0],
        np.array(list(lengths.values())),
    )
