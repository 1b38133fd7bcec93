"""The solvers adam and sgd, whose epochs are scikit-learn's step for step."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from encogpy.base.arrays import Array
from encogpy.compat.sklearn.course import Course
from encogpy.compat.sklearn.layers import Layers
from encogpy.compat.sklearn.rows import Samples, pieces
from encogpy.plan import optimizer, rules
from encogpy.plan.losses import CrossEntropy, Poisson, SquaredError
from encogpy.plan.plan import Objective

SOLVERS = "adam", "sgd"

_LOSSES = {"identity": SquaredError(), "exp": Poisson()}  # by the output's activation
_USUAL_BATCH = 200
_LEAST_RATE = 1e-6


class Optimizer:
    """A rule and its schedule, with the settings of the first call. `partial_fit` keeps them."""

    def __init__(self, estimator: Any, weights: Array) -> None:
        self._first_rate, self._power = float(estimator.learning_rate_init), estimator.power_t
        rule: rules.Rule
        if estimator.solver == "adam":
            settings = estimator.beta_1, estimator.beta_2, estimator.epsilon
            rule, self._schedule = rules.Adam(self._first_rate, *settings, True), "constant"
        else:
            rule = rules.Momentum(
                self._first_rate, estimator.momentum, estimator.nesterovs_momentum
            )
            self._schedule = estimator.learning_rate
        self.rule = optimizer.Optimizer.start(rule, weights)

    def suits(self, weights: Array) -> bool:
        return (self.rule.rows.shape[1], self.rule.state.dtype) == (weights.size, weights.dtype)

    def follow_schedule(self, rows_seen: int) -> None:
        if self._schedule == "invscaling":
            self.rule.rule.rate = self._first_rate / (rows_seen + 1) ** self._power

    def slow_down(self) -> float | None:
        """A lower rate to go on with after a stall, if the schedule has one."""
        if self._schedule != "adaptive" or self.rule.rule.rate <= _LEAST_RATE:
            return None
        self.rule.rule.rate /= 5
        return float(self.rule.rule.rate)


class _Epochs:
    """Runs the kernel over the rows in any order, and gives the loss as scikit-learn counts it."""

    def __init__(
        self, estimator: Any, layers: Layers, samples: Samples, rule: optimizer.Optimizer
    ) -> None:
        self._engine, self._weights, self._samples = layers.engine, layers.weights, samples
        self._batch_size = _batch_size(estimator.batch_size, len(samples.ideals))
        self._rule = replace(rule, decay=float(estimator.alpha) * layers.is_coef)
        loss = _LOSSES.get(estimator.out_activation_, CrossEntropy(is_capped=True))
        # It descends half the sum of a row's squared errors, but reports half their mean.
        self._averaged = layers.sizes[-1] if loss == SquaredError() else 1
        scale = self._averaged / 2 if loss == SquaredError() else 1
        self._objective = Objective(loss, scale, np.zeros(layers.weights.size, bool))
        self._whole = self._block(samples) if isinstance(samples.inputs, np.ndarray) else None

    def _block(self, samples: Samples) -> Any:
        return self._engine.kernels.Block(*samples.dense(self._engine.dtype), by_rows=True)

    def _blocks(self, order: Array) -> Iterator[tuple[Any, Array]]:
        if self._whole is not None:
            yield self._whole, order
            return
        for piece in pieces(self._samples.inputs.shape, self._batch_size):
            block = self._block(self._samples.take(order[piece]))
            yield block, np.arange(block.rows)

    def run(self, order: Array) -> float:
        loss, descend = 0.0, self._engine.program.descend_batches
        for block, rows in self._blocks(order):
            penalties, size = np.zeros(1), min(self._batch_size, block.rows)
            errors = descend(
                self._weights,
                block,
                self._objective,
                self._rule,
                rows[None],
                size,
                optimizer.Bounds(),
                penalties,
            )
            loss += (errors.item() / self._averaged + penalties.item()) * (len(rows) / len(order))
        return loss


def _batch_size(setting: int | str, rows: int) -> int:
    if isinstance(setting, str):
        return min(_USUAL_BATCH, rows)
    if setting > rows:
        message = f"Got `batch_size` {setting} for {rows} samples, so each batch takes them all"
        warnings.warn(message, stacklevel=2)
    return min(int(setting), rows)


def descend(
    course: Course,
    samples: Samples,
    optimizer: Optimizer,
    shuffle: Callable[[int], Array] | None,
    once: bool,
) -> bool:
    """Train for one epoch, or until it stalls. False if it diverged."""
    estimator, rows = course.estimator, len(samples.ideals)
    epochs, order = _Epochs(estimator, course.layers, samples, optimizer.rule), np.arange(rows)
    for _ in range(1 if once else estimator.max_iter):
        if shuffle is not None:
            order = order[shuffle(rows)]
        course.add_epoch(epochs.run(order), rows)
        if not math.isfinite(estimator.loss_):
            return False
        optimizer.follow_schedule(estimator.t_)
        if course.has_stalled:
            if (rate := optimizer.slow_down()) is None:
                course.report_stall("Stopping.")
                return True
            course.report_stall(f"The learning rate is now {rate:g}.")
            estimator._no_improvement_count = 0
    if not once:
        course.warn_of_limit("max_iter")
    return True
