"""The solvers adam and sgd, as the core's rules under scikit-learn's schedules and stopping."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from encogpy.base.arrays import Array
from encogpy.compat.sklearn.layers import Layers
from encogpy.compat.sklearn.monitor import Monitor
from encogpy.compat.sklearn.rows import Samples, as_dense, pieces
from encogpy.migrations import stored
from encogpy.plan import rules
from encogpy.plan.losses import CrossEntropy, Poisson, SquaredError
from encogpy.training.supervised.stepper import Minibatches, Stepper

SOLVERS = "adam", "sgd"

_LOSSES = {"identity": SquaredError(), "exp": Poisson()}  # by the output's activation
_CLASS_LOSS = CrossEntropy(is_capped=True)
_USUAL_BATCH = 200
_LEAST_RATE = 1e-6


@stored
class Optimizer:
    """A rule and its schedule, with the settings of the first call. `partial_fit` keeps them."""

    def __init__(self, estimator: Any, weights: Array) -> None:
        self._first_rate, self._power = float(estimator.learning_rate_init), estimator.power_t
        rule: rules.Rule
        if estimator.solver == "adam":
            settings = estimator.beta_1, estimator.beta_2, estimator.epsilon
            rule = rules.Adam(self._first_rate, *settings, early_epsilon=True)
            self._schedule = "constant"
        else:
            rule = rules.Momentum(
                self._first_rate, estimator.momentum, estimator.nesterovs_momentum
            )
            self._schedule = estimator.learning_rate
        self.stepper = Stepper.start(rule, weights)

    def follow_schedule(self, rows_seen: int) -> None:
        if self._schedule == "invscaling":
            self.stepper.rule.rate = self._first_rate / (rows_seen + 1) ** self._power

    def slow_down(self) -> float | None:
        """A lower rate to go on with after a stall, if the schedule has one."""
        rule = self.stepper.rule
        if self._schedule != "adaptive" or rule.rate <= _LEAST_RATE:
            return None
        rule.rate /= 5
        return rule.rate


class _Epochs:
    """Hands the rows to the stepper in any order, and gives the loss as scikit-learn counts it."""

    def __init__(self, estimator: Any, layers: Layers, samples: Samples, stepper: Stepper) -> None:
        self._layers, self._samples, self._stepper = layers, samples, stepper
        self._batch_size = _batch_size(estimator.batch_size, len(samples.ideals))
        self._loss = _LOSSES.get(estimator.out_activation_, _CLASS_LOSS)
        self._scale, self._divisor = layers.error_factors(type(self._loss) is SquaredError)
        self._dense = self._batches(samples) if isinstance(samples.inputs, np.ndarray) else None
        stepper.decay = float(estimator.alpha) * layers.in_matrix

    def _batches(self, samples: Samples) -> Minibatches:
        inputs, ideals, row_weights = samples
        return Minibatches(self._layers, as_dense(inputs), ideals, row_weights, self._batch_size)

    def _pieces(self, order: Array) -> Iterator[tuple[Minibatches, Array]]:
        """All the dense rows and their order; or sparse ones, made dense a piece at a time."""
        if self._dense is not None:
            yield self._dense, order
            return
        for piece in pieces(self._samples.inputs.shape, self._batch_size):
            listed = order[piece]
            yield self._batches(self._samples.take(listed)), np.arange(len(listed))

    def run(self, order: Array) -> float:
        loss, epoch = 0.0, self._stepper.epoch
        for batches, rows in self._pieces(order):
            error, penalty = epoch(self._layers, batches, rows, self._loss, self._scale)
            loss += (error / self._divisor + penalty) * (len(rows) / len(order))
        return loss


def _batch_size(setting: int | str, rows: int) -> int:
    if isinstance(setting, str):
        return min(_USUAL_BATCH, rows)
    if setting > rows:
        message = f"Got `batch_size` {setting} for {rows} samples, so each batch takes them all"
        warnings.warn(message, stacklevel=2)
    return min(int(setting), rows)


def descend(
    monitor: Monitor,
    samples: Samples,
    optimizer: Optimizer,
    shuffle: Callable[[int], Array] | None,
    once: bool,
) -> bool:
    """Train for one epoch, or until it stalls. False if it diverged."""
    estimator, rows = monitor.estimator, len(samples.ideals)
    epochs, order = _Epochs(estimator, monitor.layers, samples, optimizer.stepper), np.arange(rows)
    for _ in range(1 if once else estimator.max_iter):
        if shuffle is not None:
            order = order[shuffle(rows)]
        monitor.add_epoch(epochs.run(order), rows)
        if not math.isfinite(estimator.loss_):
            return False
        optimizer.follow_schedule(estimator.t_)
        if monitor.has_stalled:
            if (rate := optimizer.slow_down()) is None:
                monitor.report_stall("Stopping.")
                return True
            monitor.report_stall(f"The learning rate is now {rate:g}.")
            estimator._no_improvement_count = 0
    if not once:
        monitor.warn_of_limit("max_iter")
    return True
