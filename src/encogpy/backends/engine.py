"""A plan together with its program on whichever backend is active."""

from __future__ import annotations

from typing import Any

import numpy as np

from encogpy.backends import selection
from encogpy.base import checks, chunks
from encogpy.base.arrays import Array
from encogpy.plan.plan import Plan


class Engine:
    def __init__(self, plan: Plan, dtype: np.dtype[Any]) -> None:
        self.plan = plan
        self.dtype = dtype
        self.programs: dict[selection.Backend, Any] = {}
        values = plan.input_count + plan.output_count
        self.rows_per_call = min(
            chunks.rows_within(chunks.PROPAGATION_WORK, plan.work),
            chunks.rows_within(chunks.CALL_VALUES, values),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.plan, self.dtype)

    @property
    def kernels(self) -> Any:
        """The active `propagation` module, or numpy's if some activation is written in Python."""
        return (selection.NUMPY if self.plan.needs_python else selection.active).propagation

    @property
    def program(self) -> Any:
        backend = selection.active
        if backend not in self.programs:
            self.programs[backend] = self.kernels.Program(self.plan, self.dtype)
        return self.programs[backend]

    def forward(self, weights: Array, inputs: Array, state: Array | None = None) -> Array:
        """The outputs for any number of rows, of any numeric type.

        A recurrent plan goes on from `state` and updates it, or else starts from zeros.
        """
        if state is None:
            state = np.zeros(self.plan.state_size, self.dtype)
        if len(inputs) <= self.rows_per_call:
            return self.program.forward(weights, checks.cast(inputs, self.dtype), state)
        outputs = np.empty((len(inputs), self.plan.output_count), self.dtype)
        for rows in self.calls(len(inputs)):
            outputs[rows] = self.forward(weights, inputs[rows], state)
        return outputs

    def input_slopes(self, weights: Array, inputs: Array) -> Array:
        """[row, output, input]: the derivative of that output with respect to that input."""
        plan = self.plan
        if plan.memories or not plan.output:
            raise ValueError("derivatives need a network with weights and no context layer")
        slopes = np.empty((len(inputs), plan.output_count, plan.input_count), self.dtype)
        size = chunks.rows_within(self.rows_per_call, plan.output_count)
        for rows in chunks.slices(len(inputs), size):
            found = self.program.input_slopes(weights, checks.cast(inputs[rows], self.dtype))
            slopes[rows] = found.reshape(slopes[rows].shape)
        return slopes

    def calls(self, row_count: int) -> list[slice]:
        """The rows, split evenly among as few kernel calls as will do."""
        return chunks.even_slices(row_count, self.rows_per_call)
