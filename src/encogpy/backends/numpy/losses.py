"""Each row's loss, and its derivative."""

from __future__ import annotations

import numpy as np

from encogpy.backends.plan import Array, Formula, Kernel, Loss


def score(
    loss: Loss, kernel: Kernel | None, z: Array, a: Array, ideals: Array
) -> tuple[Array, Array]:
    """The loss of each row, and its derivative.

    That is with respect to the output's values `a` for the squared error, and otherwise with
    respect to its sums `z`.
    """
    if loss != Loss.CROSS_ENTROPY:
        miss, count = a - ideals, a.shape[1]
        return np.einsum("ij,ij->i", miss, miss) / count, miss * (2 / count)
    # The logarithms come from the sums, since a probability may round to 0 or 1.
    formula, *settings = kernel or (None,)
    if formula == Formula.SOFTMAX:
        logs = z - z.max(axis=1, keepdims=True) + np.log(a.max(axis=1, keepdims=True))
        return -(ideals * logs).sum(axis=1), a * ideals.sum(axis=1, keepdims=True) - ideals
    if formula == Formula.SIGMOID:
        slope = settings[0]
        z = slope * z
        losses = np.maximum(z, 0) - ideals * z - np.log(np.maximum(a, 1 - a))
        return losses.sum(axis=1), slope * (a - ideals)
    raise ValueError("cross-entropy needs a softmax or sigmoid output")
