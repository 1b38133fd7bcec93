"""The pinball loss."""

from __future__ import annotations

from encogpy.backends.numpy.propagation.losses import Outputs
from encogpy.base.arrays import Array
from encogpy.plan.losses import QuantileLoss


def score(loss: QuantileLoss, outputs: Outputs, ideals: Array) -> tuple[Array, Array]:
    miss = outputs.values - ideals
    slopes = ((miss > 0) * (1 - loss.quantile) - (miss < 0) * loss.quantile).astype(miss.dtype)
    return (slopes * miss).sum(axis=1), slopes
