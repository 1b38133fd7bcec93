"""Gradient descent with momentum."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.rules import Step
from encogpy.base.arrays import Array
from encogpy.plan.rules import Momentum


def change(rule: Momentum, step: Step) -> Array:
    (velocity,), pull = step.state, step.rate * step.gradient
    velocity[:] = rule.momentum * velocity - pull
    return rule.momentum * velocity - pull if rule.nesterov else velocity
