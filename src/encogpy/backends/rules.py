"""A weight update as plain data, which any backend can apply and which pickles."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from encogpy.backends.plan import Array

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
    # Settings: rate, beta1, beta2, epsilon, 1 - beta1^t, 1 - beta2^t. State: means, mean squares.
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
        padded = np.pad(np.array(settings, float), (0, SETTING_COUNT - len(settings)))
        return cls(kind, padded, np.zeros(STATE_ROWS * weights.size, weights.dtype))

    @property
    def rows(self) -> Array:
        """The state, as a view with one row for each thing remembered."""
        return self.state.reshape(STATE_ROWS, -1)
