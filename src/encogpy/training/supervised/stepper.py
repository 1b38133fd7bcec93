"""Training a call at a time, on rows that come with each call.

A trainer checks and copies its rows once, and owns the loop. The faces' `partial_fit`, `run` and
`run_epoch` bring new rows every time, often just one, and making a trainer would cost many times
what the step does. So they keep a `Stepper`, and check the rows themselves.
"""

from __future__ import annotations

from typing import Protocol

import numpy as np

from encogpy.backends.engine import Engine
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored
from encogpy.plan.losses import Loss
from encogpy.plan.optimizer import Bounds, Optimizer
from encogpy.plan.plan import Objective

_UNBOUNDED = Bounds()
_ONE_ROW = np.ones(1)


class Trainable(Protocol):
    """A network's `structure`, or a `LayerStack`."""

    @property
    def engine(self) -> Engine: ...
    @property
    def weights(self) -> Array: ...
    @property
    def frozen(self) -> Array: ...


class Minibatches:
    """A copy of some rows, to be taken `size` at a time in any order, for any number of epochs."""

    def __init__(
        self, model: Trainable, inputs: Array, ideals: Array, row_weights: Array, size: int
    ) -> None:
        dtype = model.weights.dtype
        self.size = min(size, len(inputs))
        self.block = model.engine.kernels.Block(
            checks.cast(inputs, dtype),
            checks.cast(ideals, dtype),
            np.ascontiguousarray(checks.cast(row_weights, dtype)),
            by_rows=True,
        )


@stored
class Stepper(Optimizer):
    """An optimizer that takes its own steps, which move a model's weights in place.

    Between calls, `rule` may be changed or replaced by another of its class: what it remembers
    of each weight stays. Every error is from before its step.
    """

    def suits(self, weights: Array) -> bool:
        """Whether what it remembers is of weights like these."""
        size = len(self.rule.remembers) * weights.size
        return self.state.size == size and self.state.dtype == weights.dtype

    def set_step_sizes(self, size: float) -> None:
        """For a rule that keeps a step size for each weight, as RPROP does."""
        self.rows[self.rule.remembers.index("step")] = size

    def step(
        self, model: Trainable, inputs: Array, ideals: Array, loss: Loss, scale: float = 1.0
    ) -> float:
        """One step on `scale` times the sum of the rows' losses, which it returns.

        The rows are finite, and have the weights' precision.
        """
        engine, rows = model.engine, len(inputs)
        block = engine.kernels.Block(inputs, ideals, _ONE_ROW if rows == 1 else np.ones(rows))
        objective = Objective(loss, scale, model.frozen)
        return engine.program.descend(model.weights, block, objective, self, 1, _UNBOUNDED).item()

    def online(self, model: Trainable, inputs: Array, ideals: Array, loss: Loss) -> float:
        """A `step` for each row in turn. Returns the sum of their losses."""
        if (rows := len(inputs)) == 1:
            return self.step(model, inputs, ideals, loss)
        engine, objective = model.engine, Objective(loss, 1 / rows, model.frozen)
        block = engine.kernels.Block(inputs, ideals, np.ones(rows), by_rows=True)
        mean = engine.program.descend_batches(
            model.weights, block, objective, self, np.arange(rows)[None], 1, _UNBOUNDED
        )
        return mean.item() * rows

    def epoch(
        self, model: Trainable, batches: Minibatches, order: Array, loss: Loss, scale: float = 1.0
    ) -> tuple[float, float]:
        """A step for each batch of the rows in that order. Returns the mean error and penalty.

        A batch's error is `scale` times its rows' weighted losses, and its penalty is that of
        `decay`; both are divided by its rows' total weight.
        """
        objective, penalty = Objective(loss, scale, model.frozen), np.zeros(1)
        error = model.engine.program.descend_batches(
            *(model.weights, batches.block, objective, self),
            *(order[None], batches.size, _UNBOUNDED, penalty),
        )
        return error.item(), penalty.item()
