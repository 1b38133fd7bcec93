"""One step of an optimizer: a rule, with any decay, schedule and average."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.rules import Step
from encogpy.backends.numpy.propagation.rules.average import update_average
from encogpy.backends.numpy.propagation.rules.basis import expand_tables, pull_back
from encogpy.backends.numpy.propagation.rules.decay import apply_decay, penalty
from encogpy.backends.numpy.propagation.rules.schedule import rate_factor
from encogpy.backends.numpy.propagation.twins import twin
from encogpy.base.arrays import Array
from encogpy.plan.optimizer import Optimizer


@np.errstate(all="ignore")
def step(optimizer: Optimizer, weights: Array, gradient: Array, error: float) -> None:
    """Move the weights once, given the error and its gradient where they are now."""
    rule = optimizer.rule
    rate, cost = rule.rate * rate_factor(optimizer), error + penalty(optimizer, weights)
    if optimizer.basis is not None:
        pull_back(optimizer.basis, weights, gradient)
    gradient = apply_decay(optimizer, weights, gradient, rate)
    weights += twin("rules", rule.name).change(rule, Step(gradient, cost, rate, optimizer.rows))
    optimizer.steps += 1
    if optimizer.average is not None:
        update_average(optimizer.average, weights)
    if optimizer.basis is not None:
        expand_tables(optimizer.basis, weights)
