"""Checks training rows a part at a time, and works out the weight of each."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from encogpy.backends.engine import Engine
from encogpy.base import checks, disk
from encogpy.base.arrays import Array
from encogpy.training.sources.examples import Examples, vector

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

OverParts = Callable[[Callable[[Examples], Any]], Iterable[Any]]
"""Gives a function's result for each part of the rows, wherever they are."""


@dataclass(frozen=True)
class RowSummary:
    """Totals over all the rows, from which any part's weights follow, so none need be stored."""

    ideal_range: tuple[float, float]
    largest_weight: float  # of the row weights as given
    class_weights: Array | None = None
    total: float = math.nan  # of the weights
    counted: int = 0  # the rows whose weight is not zero

    @classmethod
    def of(
        cls, each: OverParts, engine: Engine, class_weights: ArrayLike | str | None
    ) -> RowSummary:
        lows, highs, largest_weight, rows = zip(
            *each(partial(_check_part, engine.dtype)), strict=True
        )
        ideal_range = min(lows), max(highs)
        if class_weights is None and largest_weight[0] is None:
            return cls(ideal_range, 1.0, None, sum(rows), sum(rows))
        summary = cls(ideal_range, max(weight or 0 for weight in largest_weight) or 1.0)
        if not any(weight != 0 for weight in largest_weight):
            _refuse("row_weights")
        if class_weights is not None:
            classes = summary._class_weights(each, class_weights, max(2, engine.plan.output_count))
            if not (largest := max(each(replace(summary, class_weights=classes)._largest))):
                _refuse("class_weights")
            summary = replace(summary, class_weights=classes / largest)
        sums, counts = zip(*each(summary._sum_and_count), strict=True)
        return replace(summary, total=sum(sums), counted=sum(counts))

    def weights(self, part: Examples, dtype: DTypeLike = np.float64) -> Array:
        """The weights of those rows. The largest of all is 1, which any precision can hold."""
        if part.row_weights is None and self.class_weights is None:
            # A single 1 seen with a stride of 0, as `broadcast_to` would give more slowly.
            return np.ndarray(len(part.inputs), dtype, np.array([1], dtype), strides=(0,))
        weights: Any = 1.0 if self.class_weights is None else self.class_weights[_classes(part)]
        if part.row_weights is not None:
            weights = np.divide(part.row_weights, self.largest_weight, dtype=np.float64) * weights
        return weights.astype(dtype, copy=False)

    def _class_weights(self, each: OverParts, choice: ArrayLike | str, count: int) -> Array:
        """As given, or "balanced" so that all classes count alike."""
        if not isinstance(choice, str):
            weights = vector(choice, count, "class_weights").astype(np.float64)
            return weights / (_largest_weight(weights, "class_weights") or _refuse("class_weights"))
        checks.one_of(choice, "class_weights", "balanced")
        totals = sum(each(partial(self._class_totals, count)))
        return np.divide(1, totals, out=np.zeros(count), where=totals > 0)

    def _class_totals(self, count: int, part: Examples) -> Array:
        return np.bincount(_classes(part), self.weights(part), count)

    def _largest(self, part: Examples) -> float:
        return float(self.weights(part).max())

    def _sum_and_count(self, part: Examples) -> tuple[float, int]:
        weights = self.weights(part)
        return float(weights.sum()), int(np.count_nonzero(weights))


class RowShares:
    """Row weights that add up to 1, for a trainer with no ideals. A memmap stays in its file."""

    def __init__(self, row_weights: ArrayLike | None, count: int) -> None:
        self._weights, self._largest_weight, self._total = None, 1.0, float(count)
        if row_weights is not None:
            self._weights = weights = disk.owned(vector(row_weights, count, "row_weights"))
            places = list(disk.slices(count, 1))
            largest_weight = max(
                _largest_weight(weights[k], "row_weights", k.start) for k in places
            )
            self._largest_weight, self._total = largest_weight or _refuse("row_weights"), 1.0
            self._total = sum(self.of(k).sum() for k in places)

    def of(self, rows: slice) -> Array:
        if self._weights is None:
            return np.full(rows.stop - rows.start, 1 / self._total)
        return np.divide(self._weights[rows], self._largest_weight, dtype=np.float64) / self._total

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_weights": disk.by_reference(self._weights)}


def _largest_weight(weights: Array, name: str, first_row: int = 0) -> float:
    weights = checks.finite(weights, name, np.float64, first_row)
    return _refuse(name) if weights.min() < 0 else float(weights.max())


def _refuse(name: str) -> NoReturn:
    raise ValueError(f"{name} must not be negative, nor all zero")


def _check_part(dtype: DTypeLike, part: Examples) -> tuple[float, float, float | None, int]:
    weights = part.row_weights
    largest_weight = (
        None if weights is None else _largest_weight(weights, "row_weights", part.first_row)
    )
    checks.finite(part.inputs, "inputs", dtype, part.first_row)
    checks.finite(part.ideals, "ideals", dtype, part.first_row)
    return float(part.ideals.min()), float(part.ideals.max()), largest_weight, len(part.inputs)


def _classes(part: Examples) -> Array:
    """The largest ideal of each row; a single output is class 1 if it is at least 0.5."""
    if part.ideals.shape[1] == 1:
        return (part.ideals[:, 0] >= 0.5).astype(np.intp)
    return part.ideals.argmax(axis=1)
