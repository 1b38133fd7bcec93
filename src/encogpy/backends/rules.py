"""A weight update as plain data, which any backend can apply and which pickles."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from encogpy.backends.plan import Array

SETTING_COUNT = 8
STATE_ROWS = 3


class RuleKind(IntEnum):
    # Settings: increase, decrease, shortest step, longest step, last error.
    # State: steps, last signs of the gradient, last changes.
    RPROP_PLUS = 0
    RPROP_MINUS = 1
    IRPROP_PLUS = 2
    IRPROP_MINUS = 3


class Rule:
    """A kind of update, its settings, and what it remembers of each weight."""

    def __init__(self, kind: RuleKind, settings: Sequence[float], weights: Array) -> None:
        self.kind = kind
        self.settings: Array = np.zeros(SETTING_COUNT)
        self.settings[: len(settings)] = settings
        self.state: Array = np.zeros(STATE_ROWS * weights.size, weights.dtype)

    @property
    def rows(self) -> Array:
        """The state, as a view with one row for each thing remembered."""
        return self.state.reshape(STATE_ROWS, -1)
