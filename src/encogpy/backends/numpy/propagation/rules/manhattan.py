"""A step of fixed size against the gradient's sign."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.rules import Step, sign_of
from encogpy.base.arrays import Array
from encogpy.plan.rules import Manhattan


def change(rule: Manhattan, step: Step) -> Array:
    return -step.rate * sign_of(step.gradient, rule.tolerance)
