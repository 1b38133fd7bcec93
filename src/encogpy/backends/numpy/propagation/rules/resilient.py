"""RPROP (Riedmiller and Braun, 1993), in the four variants of Igel and Hüsken (2000)."""

from __future__ import annotations

import numpy as np

from encogpy.backends.numpy.propagation.rules import Step, sign_of
from encogpy.base.arrays import Array
from encogpy.plan.rules import Resilient


def change(rule: Resilient, step: Step) -> Array:
    steps, signs, changes = step.state
    sign = sign_of(step.gradient)
    agreement = sign * signs
    flipped = agreement < 0
    steps[agreement > 0] *= rule.increase
    steps[flipped] *= rule.decrease
    np.clip(steps, rule.min_step, rule.max_step, out=steps)
    if rule.waits:
        sign[flipped] = 0
    backtracks = step.cost > rule.last_cost.item() if rule.only_if_worse else rule.backtracks
    changes[:] = np.where(flipped & backtracks, -changes, -sign * steps)
    signs[:], rule.last_cost[:] = sign, step.cost
    return changes
