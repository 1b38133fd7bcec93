"""Cross-entropy. Its logarithms come from the sums, since a value may round to 0 or 1."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.losses import Outputs
from encogpy.base.arrays import Array
from encogpy.plan.losses import CrossEntropy


def score(loss: CrossEntropy, outputs: Outputs, ideals: Array) -> tuple[Array, Array]:
    z, a, formula = outputs
    assert formula is not None
    cap = loss.cap(z.dtype)
    if formula.name == "softmax":
        logs = z - z.max(axis=1, keepdims=True) + np.log(a.max(axis=1, keepdims=True))
        losses = ideals * np.minimum(-logs, cap)
        return losses.sum(axis=1), a * ideals.sum(axis=1, keepdims=True) - ideals
    z = np.clip(formula.slope * z, -cap, cap)
    losses = np.maximum(z, 0) - ideals * z - np.log(np.maximum(a, 1 - a))
    return losses.sum(axis=1), formula.slope * (a - ideals)
