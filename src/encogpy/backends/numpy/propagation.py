"""Runs a plan: outputs, errors, gradients and whole epochs.

Every array is in the program's precision. Only a `state`, a `gradient`, and the weights and rule
of an update are ever written.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from encogpy.backends.numpy.losses import score
from encogpy.backends.numpy.passes import ByNode, Trace, accumulate, backward, forward
from encogpy.backends.numpy.updates import step
from encogpy.backends.plan import Array, Loss, Objective, Plan
from encogpy.backends.rules import Rule

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["Block", "Program", "step"]

# Rows go through the network in slices that keep its temporaries in cache.
_SLICE_VALUES = 2**17


class Block:
    """A copy of some training rows, in the layout that this backend likes.

    For a recurrent plan they are sequences of the given `lengths`, end to end.
    """

    def __init__(
        self, inputs: Array, ideals: Array, row_weights: Array, lengths: Array | None = None
    ) -> None:
        self._arrays = inputs.copy(), ideals.copy(), row_weights.copy(), lengths
        self.rows = len(inputs)

    def arrays(self) -> tuple[Array, Array, Array, Array | None]:
        """The arguments that would make this block again."""
        return self._arrays


class Program:
    """A plan, ready to run in one precision."""

    def __init__(self, plan: Plan, dtype: DTypeLike) -> None:
        plan.check()
        self._plan = plan
        self._dtype = np.dtype(dtype)
        self._slice_rows = max(512, _SLICE_VALUES // sum(node.size for node in plan.nodes))

    @np.errstate(all="ignore")
    def forward(self, weights: Array, inputs: Array, state: Array) -> Array:
        """A row of outputs for each row of inputs.

        A recurrent plan takes the rows as one sequence, which starts from `state`, the memories'
        values end to end, and leaves its last values there. Other plans have an empty state.
        """
        plan = self._plan
        outputs = np.empty((len(inputs), plan.output_count), self._dtype)
        ends = np.cumsum([plan.nodes[index].size for index in plan.memories], dtype=int)
        before = dict(zip(plan.memories, np.hsplit(state[None], ends), strict=False))
        for rows in _slices(len(inputs), 1 if plan.memories else self._slice_rows):
            before = forward(plan, weights, inputs[rows], before).values
            outputs[rows] = before[plan.output]
        if plan.memories:
            state[:] = np.hstack([before[index] for index in plan.memories])[0]
        return outputs

    def forward_row(self, weights: Array, row: object, state: Array) -> Array | None:
        """A short cut for one plain row of the right length, or None if it does not apply."""
        return None

    @np.errstate(all="ignore")
    def evaluate(
        self, weights: Array, block: Block, objective: Objective, gradient: Array | None = None
    ) -> float:
        """The objective on these rows. Its derivative goes to `gradient`, if that is given."""
        plan = self._plan
        inputs, ideals, row_weights, lengths = block.arrays()
        kernel = plan.nodes[plan.output].activation.kernel()
        error = 0.0
        if gradient is not None:
            gradient[:] = 0
        for steps in self._walks(block.rows, lengths):
            history: list[tuple[Trace, Array]] = []
            values: ByNode = {}
            for rows in steps:
                x = inputs[rows]
                trace = forward(plan, weights, x, self._recall(values, len(x)))
                z, values = trace.sums[plan.output], trace.values
                losses, slopes = score(objective.loss, kernel, z, values[plan.output], ideals[rows])
                error += float(row_weights[rows] @ losses)
                if gradient is not None:
                    history.append((trace, slopes * (objective.scale * row_weights[rows, None])))
            if gradient is not None:
                self._walk_back(weights, history, objective, gradient)
        if gradient is not None:
            gradient[objective.frozen] = 0
        return objective.scale * error

    def descend(
        self,
        weights: Array,
        block: Block,
        objective: Objective,
        rule: Rule,
        epochs: int,
        target: float,
    ) -> Array:
        """Evaluate and step up to `epochs` times, and return the errors seen.

        An error that meets `target`, or is not finite, ends the descent before its step.
        """
        gradient = np.empty_like(weights)
        errors = []
        for _ in range(epochs):
            errors.append(self.evaluate(weights, block, objective, gradient))
            if not target < errors[-1] < math.inf:
                break
            step(rule, weights, gradient, errors[-1])
        return np.array(errors)

    def _walks(self, rows: int, lengths: Array | None) -> Iterator[list[slice] | list[Array]]:
        """Groups of rows that go through together, as the rows of each time step."""
        if lengths is None:
            yield from ([each] for each in _slices(rows, self._slice_rows))
            return
        starts = np.cumsum(lengths) - lengths
        ranking = np.argsort(-lengths, kind="stable")  # so that those still running come first
        for group in _slices(len(lengths), self._slice_rows):
            first, length = starts[ranking[group]], lengths[ranking[group]]
            yield [first[length > time] + time for time in range(length[0])]

    def _recall(self, values: ByNode, rows: int) -> ByNode:
        """The memories' values for the sequences that go on; zero at the first step."""
        if values:
            return {index: values[index][:rows] for index in self._plan.memories}
        sizes = {index: self._plan.nodes[index].size for index in self._plan.memories}
        return {index: np.zeros((rows, size), self._dtype) for index, size in sizes.items()}

    def _walk_back(
        self,
        weights: Array,
        history: list[tuple[Trace, Array]],
        objective: Objective,
        gradient: Array,
    ) -> None:
        later: ByNode = {}
        for time, (trace, slopes) in reversed(list(enumerate(history))):
            upstream = {}
            if not objective.truncation or (time + 1) % objective.truncation:
                for index, derivative in later.items():
                    upstream[index] = np.zeros_like(trace.values[index])
                    upstream[index][: len(derivative)] = derivative
            of_values = objective.loss == Loss.SQUARED_ERROR
            if of_values:
                accumulate(upstream, self._plan.output, slopes)
            delta = None if of_values else slopes
            later = backward(self._plan, weights, trace, upstream, delta, gradient)


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
