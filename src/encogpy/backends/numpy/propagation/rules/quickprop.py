"""Quickprop (Fahlman, 1988): jump to the bottom of the parabola through the last two slopes."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.rules import Step, sign_of
from encogpy.base.arrays import Array
from encogpy.plan.rules import Quickprop


def change(rule: Quickprop, step: Step) -> Array:
    (last, before), gradient, growth = step.state, step.gradient, rule.max_growth
    way = sign_of(last)
    factor = np.where(before == gradient, 0, gradient / (before - gradient))
    factor[way * gradient <= way * before * (growth / (1 + growth))] = growth
    downhill = (last == 0) | (way * gradient < 0)
    last[:] = last * np.clip(factor, -growth, growth) - np.where(downhill, step.rate * gradient, 0)
    before[:] = gradient
    return last
