"""The logic of networks without a memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy import checks
from encogpy.backends import selection
from encogpy.backends.engine import Engine
from encogpy.backends.plan import Array
from encogpy.logic.base import NeuralLogic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class FeedforwardLogic(NeuralLogic):
    """Evaluates an acyclic graph from the layer tagged INPUT to the one tagged OUTPUT."""

    @property
    def engine(self) -> Engine:
        """What `compute` runs and what trainers differentiate."""
        if self.structure.context.size:
            raise ValueError("a network with context layers needs SimpleRecurrentLogic")
        return self.structure.engine

    def compute(self, inputs: ArrayLike) -> Array:
        # One row takes a fraction of a microsecond, so its way here has no call to spare.
        structure = self.structure
        try:
            program = structure._engine.programs[selection.active]  # type: ignore[union-attr]
        except (AttributeError, KeyError):
            program = self.engine.program
        outputs: Array | None = program.forward_row(structure.weights, inputs, structure.context)
        return self._compute(inputs) if outputs is None else outputs

    def _compute(self, inputs: ArrayLike) -> Array:
        engine = self.engine
        rows = checks.row_or_rows(inputs, "inputs", engine.plan.input_count)
        if rows.ndim == 2:
            return engine.forward(self.structure.weights, rows)
        return engine.forward(self.structure.weights, rows[None], self.structure.context)[0]
