"""Plain gradient descent."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.rules import Step
from encogpy.base.arrays import Array
from encogpy.plan.rules import Gradient


def change(rule: Gradient, step: Step) -> Array:
    return -step.rate * step.gradient
