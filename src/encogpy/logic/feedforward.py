"""The logic of networks without a memory."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from encogpy.backends import selection
from encogpy.backends.engine import Engine
from encogpy.base import checks, cluster
from encogpy.base.arrays import Array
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
        # One row takes a fraction of a microsecond, so this path avoids every call it can.
        structure = self.structure
        try:
            program = structure._engine.programs[selection.active]  # type: ignore[union-attr]
        except (AttributeError, KeyError):
            program = self.engine.program
        try:
            outputs = program.forward_row(structure.weights, inputs, structure.context)
        except OverflowError:  # a huge integer; `_compute` gives the proper error
            outputs = None
        return self._compute(inputs) if outputs is None else outputs

    def _compute(self, inputs: ArrayLike) -> Array:
        engine = self.engine
        if cluster.is_dask(inputs):
            return self._compute_lazily(inputs)
        rows = checks.row_or_rows(inputs, "inputs", engine.plan.input_count)
        if rows.ndim == 2:
            return engine.forward(self.structure.weights, rows)
        return engine.forward(self.structure.weights, rows[None], self.structure.context)[0]

    def _compute_lazily(self, inputs: Any) -> Any:
        """A Dask array of the outputs, for the weights as they are now."""
        engine = self.engine
        if engine.plan.memories:
            raise cluster.refuse("a sequence", "give its partitions to logic.advance in turn")
        rows = cluster.table(inputs, "inputs", engine.plan.input_count, checks.row_or_rows)
        forward = partial(engine.forward, self.structure.weights)
        return cluster.lazily(forward, rows, engine.dtype, (engine.plan.output_count,))
