"""Each row's loss, and its derivative."""

from __future__ import annotations

import math

import numpy as np

from encogpy.base.arrays import Array
from encogpy.plan.plan import Formula, Kernel, Loss


def score(
    loss: Loss, kernel: Kernel | None, z: Array, a: Array, ideals: Array
) -> tuple[Array, Array]:
    """The loss of each row, and its derivative.

    That is with respect to the output's values `a` for the squared error, and otherwise with
    respect to its sums `z`.
    """
    if loss in (Loss.SQUARED_ERROR, Loss.PERCEPTRON):
        miss, count = a - ideals, a.shape[1]
        return np.einsum("ij,ij->i", miss, miss) / count, miss * (2 / count)
    # The logarithms come from the sums, since a value may round to 0 or 1.
    formula, *settings = kernel or (None,)
    if loss == Loss.POISSON:
        if formula != Formula.EXP:
            raise ValueError("the Poisson loss needs an exp output")
        ratio = np.log(np.where(ideals > 0, ideals, 1)) - z
        return (ideals * ratio + a - ideals).sum(axis=1), a - ideals
    cap = -math.log(np.finfo(z.dtype).eps) if loss == Loss.CAPPED_ENTROPY else math.inf
    if formula == Formula.SOFTMAX:
        logs = z - z.max(axis=1, keepdims=True) + np.log(a.max(axis=1, keepdims=True))
        losses = ideals * np.minimum(-logs, cap)
        return losses.sum(axis=1), a * ideals.sum(axis=1, keepdims=True) - ideals
    if formula == Formula.SIGMOID:
        slope = settings[0]
        z = np.clip(slope * z, -cap, cap)
        losses = np.maximum(z, 0) - ideals * z - np.log(np.maximum(a, 1 - a))
        return losses.sum(axis=1), slope * (a - ideals)
    raise ValueError("cross-entropy needs a softmax or sigmoid output")
