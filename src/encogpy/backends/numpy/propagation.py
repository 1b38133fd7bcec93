"""Runs a plan: outputs, errors, gradients and whole epochs.

Every array is in the program's precision. Only `weights` in `step` and `descend`, `gradient` and
a rule's state are ever written.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from encogpy.backends.numpy.losses import score
from encogpy.backends.numpy.updates import step
from encogpy.backends.plan import Array, Link, LinkKind, Loss, Node, Plan
from encogpy.backends.rules import Rule

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["Block", "Program", "step"]

# Rows go through the network in slices that keep its temporaries in cache.
_SLICE_VALUES = 2**17


def cross(kind: LinkKind, x: Array, matrix: Array | None, size: int) -> Array:
    """What `size` units receive from `x` over a link."""
    if matrix is not None:
        return x @ matrix
    if kind == LinkKind.SUMMED:
        return np.repeat(x.sum(axis=-1, keepdims=True), size, axis=-1)
    return x.copy()


class Block:
    """A copy of some training rows, in the layout that this backend likes."""

    def __init__(self, inputs: Array, ideals: Array, row_weights: Array) -> None:
        self._arrays = inputs.copy(), ideals.copy(), row_weights.copy()
        self.rows = len(inputs)

    def arrays(self) -> tuple[Array, Array, Array]:
        """The inputs, ideals and row weights."""
        return self._arrays


class Program:
    """A plan, ready to run in one precision."""

    def __init__(self, plan: Plan, dtype: DTypeLike) -> None:
        plan.check()
        self._plan = plan
        self._dtype = np.dtype(dtype)
        self._slice_rows = max(512, _SLICE_VALUES // sum(node.size for node in plan.nodes))

    def forward(self, weights: Array, inputs: Array) -> Array:
        """A row of outputs for each row of inputs."""
        outputs = np.empty((len(inputs), self._plan.output_count), self._dtype)
        with np.errstate(all="ignore"):
            for rows in self._slices(len(inputs)):
                outputs[rows] = self._forward(weights, inputs[rows])[1][self._plan.output]
        return outputs

    def forward_row(self, weights: Array, row: object) -> Array | None:
        """A short cut for one plain row of the right length, or None if it does not apply."""
        return None

    def evaluate(
        self,
        weights: Array,
        block: Block,
        loss: Loss,
        scale: float,
        gradient: Array | None = None,
        frozen: Array | None = None,
    ) -> float:
        """`scale` times the weighted sum of the rows' losses.

        Its derivative goes to `gradient`, if that is given, with zero where `frozen` is true.
        """
        inputs, ideals, row_weights = block.arrays()
        output = self._plan.output
        error = 0.0
        if gradient is not None:
            gradient[:] = 0
        with np.errstate(all="ignore"):
            for rows in self._slices(block.rows):
                sums, values = self._forward(weights, inputs[rows])
                activation = self._plan.nodes[output].activation
                losses, delta = score(loss, activation, sums[output], values[output], ideals[rows])
                error += float(row_weights[rows] @ losses)
                if gradient is not None:
                    delta = delta * (scale * row_weights[rows, None])
                    self._backward(weights, sums, values, delta, gradient)
        if gradient is not None and frozen is not None:
            gradient[frozen] = 0
        return scale * error

    def descend(
        self,
        weights: Array,
        block: Block,
        loss: Loss,
        scale: float,
        frozen: Array | None,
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
            errors.append(self.evaluate(weights, block, loss, scale, gradient, frozen))
            if not target < errors[-1] < math.inf:
                break
            step(rule, weights, gradient, errors[-1])
        return np.array(errors)

    def _slices(self, count: int) -> list[slice]:
        return [slice(at, at + self._slice_rows) for at in range(0, count, self._slice_rows)]

    def _matrix(self, vector: Array, link: Link, target: Node) -> Array:
        sources = self._plan.nodes[link.source].size
        return vector[link.weights :][: sources * target.size].reshape(sources, target.size)

    def _cross(self, weights: Array, link: Link, target: Node, x: Array, back: bool) -> Array:
        """Send rows along a link, or derivatives back along it."""
        size = self._plan.nodes[link.source].size if back else target.size
        if link.kind != LinkKind.WEIGHTED:
            return cross(link.kind, x, None, size)
        matrix = self._matrix(weights, link, target)
        return cross(link.kind, x, matrix.T if back else matrix, size)

    def _forward(self, weights: Array, inputs: Array) -> tuple[list[Array], list[Array]]:
        sums, values = [inputs], [inputs]
        for node in self._plan.nodes[1:]:
            z, *others = (
                self._cross(weights, k, node, values[k.source], False) for k in node.links
            )
            for other in others:
                z += other
            if node.thresholds is not None:
                z += weights[node.thresholds :][: node.size]
            sums.append(z)
            values.append(node.activation(z))
        return sums, values

    def _backward(
        self, weights: Array, sums: list[Array], values: list[Array], miss: Array, gradient: Array
    ) -> None:
        upstream: dict[int, Array] = {}  # derivatives with respect to the nodes' values
        for index in range(len(sums) - 1, 0, -1):
            node = self._plan.nodes[index]
            delta = miss
            if index in upstream:
                delta = node.activation.backward(sums[index], values[index], upstream[index])
                if index == self._plan.output:
                    delta = delta + miss
            if node.thresholds is not None:
                gradient[node.thresholds :][: node.size] += delta.sum(axis=0)
            for link in node.links:
                source = link.source
                if link.kind == LinkKind.WEIGHTED:
                    self._matrix(gradient, link, node)[:] += values[source].T @ delta
                if source:
                    back = self._cross(weights, link, node, delta, True)
                    upstream[source] = upstream[source] + back if source in upstream else back
