"""The limits of a run, and what it has seen so far."""

from __future__ import annotations

import math
import time
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.training.history import History, StopReason

_SETTLED_EPOCHS = 200
_SETTLED_CHANGE = {4: 1e-6, 8: 1e-10}  # relative, by the bytes in a weight


class Limits(NamedTuple):
    epochs: int
    error: float
    seconds: float
    gradient: float | None
    patience: float

    @classmethod
    def checked(
        cls,
        epochs: int,
        error: float | None,
        seconds: float | None,
        gradient: float | None,
        patience: int | None,
    ) -> Limits:
        return cls(
            checks.whole_number(epochs, "max_epochs", least=0),
            -math.inf if error is None else checks.number(error, "target_error"),
            math.inf if seconds is None else checks.number(seconds, "max_seconds", above=0),
            None if gradient is None else checks.number(gradient, "min_gradient", least=0),
            math.inf if patience is None else checks.whole_number(patience, "patience"),
        )


def checked_callbacks(given: Any) -> list[Callable[[Any], object]]:
    if given is None or (isinstance(given, tuple) and not given):
        return []
    callbacks = list(given) if isinstance(given, Iterable) and not callable(given) else [given]
    if not all(map(callable, callbacks)):
        raise TypeError(f"callback must be a function or a list of them, got {given!r:.60}")
    return callbacks


class Record:
    """A run in progress. `safe_weights` are the best that it knows to go back to."""

    def __init__(self, weights: Array) -> None:
        self.start = time.perf_counter()
        self.errors, self.validation_errors = array("d"), array("d")
        self.safe_weights, self._safe_error = weights.copy(), math.inf

    def add(self, errors: Sequence[float] | Array, weights_before: Array) -> None:
        if isinstance(errors, np.ndarray):
            self.errors.frombytes(errors.astype(float, copy=False).tobytes())
        else:
            self.errors.extend(errors)
        if errors[0] < self._safe_error:
            self.safe_weights, self._safe_error = weights_before, errors[0]

    @property
    def has_settled(self) -> bool:
        """Whether the error has moved by no more than rounding for a long while."""
        if len(self.errors) < _SETTLED_EPOCHS:
            return False
        slack = abs(self.errors[-1]) * _SETTLED_CHANGE[self.safe_weights.itemsize]
        if abs(self.errors[-1] - self.errors[-_SETTLED_EPOCHS]) > slack:
            return False
        recent = self.errors[-_SETTLED_EPOCHS:]
        return max(recent) - min(recent) <= slack

    def history(self, reason: StopReason, best_epoch: int | None) -> History:
        seconds = time.perf_counter() - self.start
        errors, validation_errors = np.array(self.errors), np.array(self.validation_errors)
        return History(errors, reason, seconds, validation_errors, best_epoch)
