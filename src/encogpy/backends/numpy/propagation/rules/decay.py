"""Weight decay: in the gradient or, if decoupled, beside it (Loshchilov and Hutter, 2019)."""

from __future__ import annotations

from encogpy.base.arrays import Array
from encogpy.plan.optimizer import Optimizer


def penalty(optimizer: Optimizer, weights: Array) -> float:
    """What the decay adds to the error."""
    if optimizer.decay is None or optimizer.decoupled:
        return 0.0
    return float(optimizer.decay * weights @ weights) / 2


def apply_decay(optimizer: Optimizer, weights: Array, gradient: Array, rate: float) -> Array:
    """Shrink the weights, or else add to the gradient. Returns the gradient to follow."""
    if optimizer.decay is None:
        return gradient
    if not optimizer.decoupled:
        return gradient + optimizer.decay * weights
    weights -= rate * optimizer.decay * weights
    return gradient
