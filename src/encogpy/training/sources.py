"""Where a trainer's sums come from.

An error, its gradient and JᵀJ are sums over rows, so a source may add them up block by block,
wherever its rows are. Trainers never see the rows.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy import checks
from encogpy.backends.engine import Engine
from encogpy.backends.plan import Array, Objective
from encogpy.backends.rules import Rule
from encogpy.training.examples import Examples

if TYPE_CHECKING:
    from numpy.random import Generator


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
    def blocks(self) -> Sequence[Any]:
        """The rows as `Block`s of the engine's kernels, always cut and ordered in the same way."""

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

    def curvature(self, weights: Array, objective: Objective) -> Array:
        """JᵀJ for the weights that are not frozen, as if the rows' mean weight were 1."""
        parts = (self.engine.program.curvature(weights, each, objective) for each in self.blocks())
        total = next(parts)
        for part in parts:
            total += part
        if not math.isclose(mean := 1 / (self.scale * self.rows), 1, rel_tol=1e-15):
            total /= mean
        return total

    def descend(
        self, weights: Array, objective: Objective, rule: Rule, epochs: int, target: float
    ) -> Array | None:
        """Full-batch epochs inside the kernel; None unless one block holds every row."""
        if len(blocks := self.blocks()) > 1:
            return None
        return self.engine.program.descend(weights, blocks[0], objective, rule, epochs, target)

    @abstractmethod
    def descend_batches(
        self,
        weights: Array,
        objective: Objective,
        rule: Rule,
        epochs: int,
        target: float,
        rng: Generator | None,
    ) -> Array:
        """Up to `epochs` epochs of small batches, shuffled by `rng`, and their mean errors."""


class ArraySource(DataSource):
    """One copy of arrays in memory, in the layout that the active backend likes.

    `batch_size` prepares it for batches of that many rows or, for a recurrent plan, sequences.
    """

    def __init__(self, engine: Engine, examples: Examples, batch_size: int | None = None) -> None:
        inputs, ideals, row_weights, lengths = examples
        self.engine, self.rows = engine, len(inputs)
        self.scale = 1 / float(row_weights.sum())
        self._batch_size = batch_size and min(batch_size, self.rows)
        self._kernels = engine.kernels
        self._blocks = [
            self._block(
                checks.finite(inputs[rows], "inputs", engine.dtype, rows.start),
                checks.finite(ideals[rows], "ideals", engine.dtype, rows.start),
                row_weights[rows].astype(engine.dtype),
                group,
            )
            for rows, group in self._cut(lengths)
        ]
        self.ideal_range = float(ideals.min()), float(ideals.max())

    def _cut(self, lengths: Array | None) -> list[tuple[slice, Array | None]]:
        if lengths is None:
            whole = [slice(0, self.rows)]
            return [
                (rows, None)
                for rows in (whole if self._batch_size else self.engine.calls(self.rows))
            ]
        size = self._batch_size or len(lengths)
        groups = np.split(lengths, range(size, len(lengths), size))
        ends = np.cumsum([group.sum() for group in groups]).tolist()
        return [(slice(end - k.sum(), end), k) for k, end in zip(groups, ends, strict=True)]

    def _block(self, *arrays: Array | None) -> Any:
        return self._kernels.Block(*arrays, by_rows=self._batch_size is not None)

    def blocks(self) -> list[Any]:
        if self._kernels is not self.engine.kernels:
            self._kernels = self.engine.kernels
            self._blocks = [self._block(*block.arrays()) for block in self._blocks]
        return self._blocks

    def descend_batches(
        self,
        weights: Array,
        objective: Objective,
        rule: Rule,
        epochs: int,
        target: float,
        rng: Generator | None,
    ) -> Array:
        if self.engine.plan.memories:
            return np.array([self._descend_blocks(weights, objective, rule, rng)])
        state = rng and rng.bit_generator.state
        orders = _orders(rng, epochs, self.rows)
        errors = self.engine.program.descend_batches(
            weights, self.blocks()[0], objective, rule, orders, self._batch_size, target
        )
        if rng and state and len(errors) < epochs:  # give back the shuffles that were not used
            rng.bit_generator.state = state
            _orders(rng, len(errors), self.rows)
        return errors

    def _descend_blocks(
        self, weights: Array, objective: Objective, rule: Rule, rng: Generator | None
    ) -> float:
        """An epoch in which each block is a batch."""
        blocks, error = self.blocks(), 0.0
        for index in _orders(rng, 1, len(blocks))[0]:
            share = blocks[index].rows / self.rows
            mean = objective._replace(scale=objective.scale / share)
            descend = self.engine.program.descend
            error += share * descend(weights, blocks[index], mean, rule, 1, -math.inf)[0]
        return error

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kernels": None, "_blocks": [each.arrays() for each in self._blocks]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._kernels = self.engine.kernels
        self._blocks = [self._block(*arrays) for arrays in self._blocks]


def _orders(rng: Generator | None, epochs: int, count: int) -> Array:
    plain = np.broadcast_to(np.arange(count), (epochs, count))
    return plain if rng is None else rng.permuted(plain, axis=1)
