"""A plain feedforward network without its graph, for callers that make many small ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from encogpy.backends import layer_views
from encogpy.backends.engine import Engine
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.plan.activations import as_activation
from encogpy.plan.plan import Plan


class LayerStack:
    """Layers of these sizes, each feeding the next. It is much quicker to make than a network.

    Attributes
    ----------
    weights, frozen
        Flat vectors, in the order of `FeedForwardPattern`'s. The weights start unset.
    matrices, thresholds
        Each layer's, as views of the weights.
    in_matrix
        Like the weights: 1 for those of a matrix, and 0 for the thresholds.
    """

    def __init__(
        self, sizes: Sequence[int], activation: str, output_activation: str, dtype: np.dtype[Any]
    ) -> None:
        self.sizes, self._activation_names = sizes, (activation, output_activation)
        hidden, output = map(as_activation, self._activation_names)
        plan = Plan.layered(sizes, [hidden] * (len(sizes) - 2) + [output])
        self.engine = Engine(plan, dtype)
        self.weights = np.empty(plan.weight_count, dtype)
        self.frozen = np.zeros(plan.weight_count, bool)
        self.matrices, self.thresholds = zip(*layer_views(self.weights, sizes), strict=True)
        self.in_matrix = np.ones(plan.weight_count, dtype)
        for node in plan.nodes[1:]:
            self.in_matrix[node.own_start :][: node.size] = 0

    @cached_property
    def _double(self) -> Engine:
        return Engine(self.engine.plan, np.dtype(np.float64))

    def compute(self, rows: Array, weights: Array | None = None) -> Array:
        """With its own weights or others like them. In float32 only if those and the rows are."""
        weights = self.weights if weights is None else weights
        if weights.itemsize == 8 or np.can_cast(rows.dtype, np.float32):
            return self.engine.forward(weights, rows)
        return self._double.forward(weights.astype(np.float64), rows)

    def to_network(self) -> BasicNetwork:
        """With a copy of the weights."""
        inputs, *hidden, outputs = self.sizes
        network = FeedForwardPattern(
            input_count=inputs,
            hidden=hidden,
            output_count=outputs,
            activation=self._activation_names[0],
            output_activation=self._activation_names[1],
        ).generate(seed=0, dtype=self.weights.dtype)
        network.weights = self.weights
        return network


def flat_weights(matrices: Sequence[Array], thresholds: Sequence[Array]) -> Array:
    """A new vector in the order of a stack's."""
    layers = zip(matrices, thresholds, strict=True)
    return np.concatenate([part for layer in layers for part in layer], axis=None)
