"""A weight update as plain data, which any backend can apply and which pickles."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array

SETTING_COUNT = 8
STATE_ROWS = 3


class RuleKind(IntEnum):
    # Settings: increase, decrease, shortest step, longest step, last objective.
    # State: steps, last signs of the gradient, last changes.
    RPROP_PLUS = 0
    RPROP_MINUS = 1
    IRPROP_PLUS = 2
    IRPROP_MINUS = 3
    # Settings: rate, momentum. State: velocities.
    GRADIENT = 4
    MOMENTUM = 5
    NESTEROV = 6
    # Settings: rate, beta1, beta2, epsilon, 1 - beta1^t, 1 - beta2^t, and whether epsilon joins the
    # root mean square before its bias is corrected. State: means, mean squares.
    ADAM = 7
    # Settings: rate, largest growth. State: last changes, last gradient.
    QUICKPROP = 8
    # Settings: rate, the largest gradient that counts as zero.
    MANHATTAN = 9


class Rule(NamedTuple):
    kind: RuleKind
    settings: Array
    state: Array  # what it remembers of each weight
    decay: Array | None = None  # for each weight, the multiple of it that joins its gradient

    @classmethod
    def start(cls, kind: RuleKind, settings: Sequence[float], weights: Array) -> Rule:
        padded = np.array([*settings, *[0] * (SETTING_COUNT - len(settings))], float)
        return cls(kind, padded, np.zeros(STATE_ROWS * weights.size, weights.dtype))

    @property
    def rows(self) -> Array:
        """The state, as a view with one row for each thing remembered."""
        return self.state.reshape(STATE_ROWS, -1)


def resilient_settings(
    initial_step: float, min_step: float, max_step: float, increase: float, decrease: float
) -> tuple[float, ...]:
    """Checked, and in the order that the RPROP rules take them."""
    settings = (
        checks.number(increase, "increase", least=1),
        checks.number(decrease, "decrease", above=0, most=1),
        checks.number(min_step, "min_step", least=0),
        checks.number(max_step, "max_step", least=min_step, most=1e30),
        math.inf,
    )
    checks.number(initial_step, "initial_step", above=0, least=min_step, most=max_step)
    return settings
