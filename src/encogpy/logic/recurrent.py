"""The default logic."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy.backends.engine import Engine
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.logic.feedforward import FeedforwardLogic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class SimpleRecurrentLogic(FeedforwardLogic):
    """Evaluates a graph whose every cycle passes through a context layer.

    `compute` on one row advances the context. On many rows it takes them as one sequence from a
    cleared context, as training does, and keeps nothing. Without context layers this is
    `FeedforwardLogic`, and as fast.
    """

    @property
    def engine(self) -> Engine:
        return self.structure.engine

    def _compute(self, inputs: ArrayLike) -> Array:
        if self.structure.context.size and checks.are_sequences(
            inputs, self.engine.plan.input_count
        ):
            raise ValueError("compute takes one sequence at a time, and these inputs are several")
        return super()._compute(inputs)

    def advance(self, inputs: ArrayLike) -> Array:
        """The outputs for rows that go on from the present context, which is kept afterwards."""
        engine, structure = self.engine, self.structure
        rows = checks.table(inputs, "inputs", engine.plan.input_count)
        return engine.forward(structure.weights, rows, structure.context)
