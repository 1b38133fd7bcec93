"""`coefs_` and `intercepts_` as views of one flat weight vector."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from operator import is_
from typing import Any

import numpy as np

from encogpy.backends import layer_views
from encogpy.backends.engine import Engine
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.sklearn.rows import as_dense, pieces
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.plan.activations import as_activation
from encogpy.plan.plan import Plan

_ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid"}  # the others keep their names


def first_weights(
    sizes: Sequence[int], activation: str, rng: np.random.RandomState, dtype: np.dtype[Any]
) -> tuple[list[Array], list[Array]]:
    """Glorot's uniform start, from the same random numbers as scikit-learn's."""
    coefs, intercepts = [], []
    for sources, targets in pairwise(sizes):
        edge = math.sqrt((2 if activation == "logistic" else 6) / (sources + targets))
        drawn = rng.uniform(-edge, edge, (sources + 1, targets)).astype(dtype)
        coefs.append(drawn[:-1])
        intercepts.append(drawn[-1])
    return coefs, intercepts


class Layers:
    """A copy of the weights that an estimator has now, and the engine to run them."""

    def __init__(self, estimator: Any) -> None:
        coefs = [checks.numbers(each, "coefs_") for each in estimator.coefs_]
        intercepts = [checks.numbers(each, "intercepts_") for each in estimator.intercepts_]
        if not coefs or any(each.ndim != 2 for each in coefs):
            raise ValueError("coefs_ must be a list of matrices, one for each layer")
        self.sizes = [len(coefs[0]), *(each.shape[1] for each in coefs)]
        self.activations = estimator.activation, estimator.out_activation_
        self._names = [_ACTIVATIONS.get(name, name) for name in self.activations]
        hidden, output = map(as_activation, self._names)
        plan = Plan.layered(self.sizes, [hidden] * (len(coefs) - 1) + [output])
        dtype = checks.precision(np.result_type(np.float32, *coefs, *intercepts))
        self.engine, self._double = Engine(plan, dtype), Engine(plan, np.dtype(np.float64))
        self.weights = np.empty(plan.weight_count, dtype)
        self.coefs, self.intercepts = zip(*layer_views(self.weights, self.sizes), strict=True)
        self._views = [*self.coefs, *self.intercepts]
        self._shapes = [each.shape for each in self._views]
        if (shapes := [each.shape for each in coefs + intercepts]) != self._shapes:
            raise ValueError(
                f"coefs_ and intercepts_ must have the shapes {self._shapes}, got {shapes}"
            )
        self.weights[:] = _packed(coefs, intercepts)
        self.is_coef = np.zeros_like(self.weights)
        for matrix, _ in layer_views(self.is_coef, self.sizes):
            matrix[:] = 1

    def to_network(self) -> BasicNetwork:
        """With a copy of the weights."""
        inputs, *hidden, outputs = self.sizes
        network = FeedForwardPattern(
            input_count=inputs,
            hidden=hidden,
            output_count=outputs,
            activation=self._names[0],
            output_activation=self._names[1],
        ).generate(seed=0, dtype=self.weights.dtype)
        network.weights = self.weights
        return network

    def are_viewed_by(self, estimator: Any) -> bool:
        """False once a user has put other arrays, or another activation, in their place."""
        arrays = [*estimator.coefs_, *estimator.intercepts_]
        return (
            len(arrays) == len(self._views)
            and all(map(is_, arrays, self._views))
            and self.activations == (estimator.activation, estimator.out_activation_)
        )

    def outputs_of(self, estimator: Any, rows: Any) -> Array:
        """With the estimator's weights, whichever arrays hold them."""
        if self.are_viewed_by(estimator):
            return self.outputs(rows)
        arrays = [*estimator.coefs_, *estimator.intercepts_]
        if self.activations == (estimator.activation, estimator.out_activation_) and all(
            type(array) is np.ndarray and (array.shape, array.dtype) == (view.shape, view.dtype)
            for array, view in zip_longest(arrays, self._views, fillvalue=self.weights[:0])
        ):
            return self.outputs(rows, _packed(estimator.coefs_, estimator.intercepts_))
        return Layers(estimator).outputs(rows)

    def outputs(self, rows: Any, weights: Array | None = None) -> Array:
        """In float32 only if both the rows and the weights are."""
        if not isinstance(rows, np.ndarray):
            rows = rows.tocsr()
            parts = (as_dense(rows[piece]) for piece in pieces(rows.shape))
            return np.concatenate([self.outputs(part, weights) for part in parts])
        weights = self.weights if weights is None else weights
        if weights.itemsize == 8 or np.can_cast(rows.dtype, np.float32):
            return self.engine.forward(weights, rows)
        return self._double.forward(weights.astype(np.float64), rows)


def _packed(coefs: Sequence[Array], intercepts: Sequence[Array]) -> Array:
    layers = zip(coefs, intercepts, strict=True)
    return np.concatenate([part for layer in layers for part in layer], axis=None)
