"""Weight updates."""

from __future__ import annotations

import numpy as np

from encogpy.backends.plan import Array
from encogpy.backends.rules import Rule, RuleKind


def step(rule: Rule, weights: Array, gradient: Array, error: float) -> None:
    """Move the weights once, by `rule`, given the error and its gradient where they are now."""
    grow, shrink, shortest, longest, last_error = rule.settings[:5].tolist()
    steps, signs, changes = rule.rows
    sign = (gradient > 0).astype(weights.dtype) - (gradient < 0)
    agreement = sign * signs
    flipped = agreement < 0
    steps[agreement > 0] *= grow
    steps[flipped] *= shrink
    np.clip(steps, shortest, longest, out=steps)
    if rule.kind != RuleKind.RPROP_MINUS:
        sign[flipped] = 0
    undo = rule.kind == RuleKind.RPROP_PLUS or (
        rule.kind == RuleKind.IRPROP_PLUS and error > last_error
    )
    changes[:] = np.where(flipped & undo, -changes, -sign * steps)
    signs[:] = sign
    weights += changes
    rule.settings[4] = error
