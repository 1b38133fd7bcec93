"""Where a trainer's sums come from.

An error and its gradient are sums over rows, so a source may add them up block by block, wherever
its rows are. Trainers never see the rows.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy import checks
from encogpy.backends.engine import Engine
from encogpy.backends.plan import Array, Objective, Plan

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class DataSource(ABC):
    """Training rows, and the engine that is to run on them.

    Attributes
    ----------
    scale
        One over the rows' total weight, which turns a sum over rows into a mean.
    """

    engine: Engine
    rows: int
    scale: float
    ideal_range: tuple[float, float]

    @abstractmethod
    def blocks(self) -> Iterable[Any]:
        """The rows as `Block`s of the engine's kernels, always cut and ordered in the same way."""

    def only_block(self) -> Any | None:
        """The block that holds every row, if one does: a kernel can then loop by itself."""
        return None

    def evaluate(
        self, weights: Array, objective: Objective, gradient: Array | None = None
    ) -> float:
        """The objective over all rows. Its gradient goes to `gradient` if that is given."""
        program = self.engine.program
        error, part = 0.0, gradient
        for block in self.blocks():
            error += program.evaluate(weights, block, objective, part)
            if gradient is None:
                continue
            if part is gradient:
                part = np.empty_like(gradient)
            else:
                gradient += part
        return error


class ArraySource(DataSource):
    """One copy of arrays in memory, in the layout that the active backend likes."""

    def __init__(
        self, engine: Engine, inputs: ArrayLike, ideals: ArrayLike, row_weights: ArrayLike | None
    ) -> None:
        self.engine = engine
        plan, lengths = engine.plan, None
        if plan.memories and _is_many(inputs, plan.input_count):
            inputs, ideals, row_weights, lengths = _join(plan, inputs, ideals, row_weights)
        inputs = checks.table(inputs, "inputs", plan.input_count)
        ideals = checks.table(ideals, "ideals", plan.output_count)
        self.rows = len(inputs)
        if len(ideals) != self.rows:
            raise ValueError(f"inputs have {self.rows} rows, but ideals have {len(ideals)}")
        if not self.rows:
            raise ValueError("there are no rows to train on")
        weights = _row_weights(row_weights, self.rows)
        self.scale = 1 / float(weights.sum())
        if plan.memories and lengths is None:
            lengths = np.array([self.rows])
        self._kernels = engine.kernels
        self._blocks = [
            self._kernels.Block(
                checks.finite(inputs[rows], "inputs", engine.dtype, rows.start),
                checks.finite(ideals[rows], "ideals", engine.dtype, rows.start),
                weights[rows].astype(engine.dtype),
                lengths,
            )
            for rows in ([slice(0, None)] if plan.memories else engine.calls(self.rows))
        ]
        self.ideal_range = float(ideals.min()), float(ideals.max())

    def blocks(self) -> list[Any]:
        if self._kernels is not self.engine.kernels:
            kernels = self.engine.kernels
            self._blocks = [kernels.Block(*block.arrays()) for block in self._blocks]
            self._kernels = kernels
        return self._blocks

    def only_block(self) -> Any | None:
        return self.blocks()[0] if len(self._blocks) == 1 else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernels": None, "_blocks": [each.arrays() for each in self._blocks]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._kernels = self.engine.kernels
        self._blocks = [self._kernels.Block(*arrays) for arrays in self._blocks]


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


def _row_weights(row_weights: ArrayLike | None, rows: int) -> Array:
    """Scaled so that the largest is 1, which any precision can hold."""
    if row_weights is None:
        return np.broadcast_to(1.0, rows)
    weights = checks.numbers(row_weights, "row_weights")
    if weights.shape != (rows,):
        raise ValueError(f"row_weights must have shape ({rows},), got {weights.shape}")
    weights = checks.finite(weights, "row_weights", np.float64)
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError("row_weights must not be negative, nor all zero")
    return weights / weights.max()
