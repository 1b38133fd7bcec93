"""Half the Poisson deviance of an exp output, whose sums are the logarithms of its values."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.losses import Outputs
from encogpy.base.arrays import Array
from encogpy.plan.losses import Loss


def score(loss: Loss, outputs: Outputs, ideals: Array) -> tuple[Array, Array]:
    ratio = np.log(np.where(ideals > 0, ideals, 1)) - outputs.sums
    return (ideals * ratio + outputs.values - ideals).sum(axis=1), outputs.values - ideals
