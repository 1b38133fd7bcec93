"""A file for each loss, whose `score` gives each row's total loss and each output's derivative."""

from __future__ import annotations

from typing import NamedTuple

from encogpy.backends.numpy.propagation.twins import twin
from encogpy.base.arrays import Array
from encogpy.plan.formula import Formula
from encogpy.plan.losses import Loss


class Outputs(NamedTuple):
    sums: Array
    values: Array
    formula: Formula | None  # of their activation


def score(loss: Loss, outputs: Outputs, ideals: Array) -> tuple[Array, Array]:
    """Each row's loss, and its derivatives for the values or, if `loss.of_sums`, the sums."""
    losses, slopes = twin("losses", loss.name).score(loss, outputs, ideals)
    if loss.averages_outputs:
        count = ideals.shape[1]
        return losses / count, slopes * (1 / count)
    return losses, slopes
