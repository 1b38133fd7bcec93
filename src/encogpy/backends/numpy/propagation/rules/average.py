"""A running average of the weights, corrected for its short past as Adam's means are."""

from __future__ import annotations

from encogpy.base.arrays import Array
from encogpy.plan.optimizer import Average


def update_average(average: Average, weights: Array) -> None:
    average.mass += (1 - average.decay) * (1 - average.mass)
    average.weights += (1 - average.decay) / average.mass.item() * (weights - average.weights)
