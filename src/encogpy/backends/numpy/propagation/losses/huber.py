"""Half the squared miss up to `delta`, and a straight line beyond."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.losses import Outputs
from encogpy.base.arrays import Array
from encogpy.plan.losses import HuberLoss


def score(loss: HuberLoss, outputs: Outputs, ideals: Array) -> tuple[Array, Array]:
    miss = outputs.values - ideals
    slopes = miss.clip(-loss.delta, loss.delta)
    return (slopes * (miss - slopes / 2)).sum(axis=1), slopes
