"""The squared error."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.losses import Outputs
from encogpy.base.arrays import Array
from encogpy.plan.losses import Loss


def score(loss: Loss, outputs: Outputs, ideals: Array) -> tuple[Array, Array]:
    miss = outputs.values - ideals
    return np.einsum("ij,ij->i", miss, miss), 2 * miss
