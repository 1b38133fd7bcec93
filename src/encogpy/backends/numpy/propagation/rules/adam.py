"""Adam (Kingma and Ba, 2015)."""

from __future__ import annotations

import math

import numpy as np

from encogpy.backends.numpy.propagation.rules import Step
from encogpy.base.arrays import Array
from encogpy.plan.rules import Adam


def change(rule: Adam, step: Step) -> Array:
    (mean, square), gradient = step.state, step.gradient
    rule.mean_mass += (1 - rule.beta1) * (1 - rule.mean_mass)
    rule.square_mass += (1 - rule.beta2) * (1 - rule.square_mass)
    mean += (1 - rule.beta1) * (gradient - mean)
    square += (1 - rule.beta2) * (gradient * gradient - square)
    correction = math.sqrt(rule.square_mass.item())
    epsilon = rule.epsilon / correction if rule.early_epsilon else rule.epsilon
    return -step.rate / rule.mean_mass.item() * mean / (np.sqrt(square) / correction + epsilon)
