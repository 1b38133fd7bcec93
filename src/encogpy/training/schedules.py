"""Settings that change as training goes on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.training.trainer import Trainer

Setting: TypeAlias = float | Sequence[float]

_UNPLANNED_EPOCHS = 10  # the span of a schedule that `iteration` follows with no plan


def _exponential(start: float, end: float, progress: Array) -> Array:
    return end * (start / end) ** (1 - progress)


def _linear(start: float, end: float, progress: Array) -> Array:
    return end + (start - end) * (1 - progress)


def _inverse(start: float, end: float, progress: Array) -> Array:
    return end / (1 + (end / start - 1) * (1 - progress))


_DECAYS = {"exponential": _exponential, "linear": _linear, "inverse": _inverse}


@dataclass(frozen=True)
class Schedule:
    start: float
    end: float
    decay: Callable[[float, float, Array], Array] = _linear

    @classmethod
    def of(cls, setting: Setting, name: str, decay: str, most: float) -> Schedule:
        """From one number, which stays as it is, or from (start, end)."""
        curve = checks.choice(decay, "decay", _DECAYS)
        ends = setting if isinstance(setting, tuple | list) else (setting, setting)
        if len(ends) != 2:
            raise ValueError(f"{name} must be one number or (start, end), got {setting!r}")
        start = checks.number(ends[0], name, above=0, most=most)
        end = checks.number(ends[1], name, least=0, most=most)
        if end == 0 and curve is not _linear:
            raise ValueError(f'{name} can reach 0 only with decay="linear"')
        return cls(start, end, curve)

    def at(self, progress: Any) -> Any:
        """The value, or the values, where `progress` runs from 0 to 1."""
        return self.decay(self.start, self.end, progress)


class ScheduledTrainer(Trainer):
    """A trainer whose schedules span `planned_epochs`, or else each run, and then stand still."""

    def __init__(self, network: BasicNetwork, planned_epochs: int | None) -> None:
        super().__init__(network)
        if planned_epochs is not None:
            planned_epochs = checks.whole_number(planned_epochs, "planned_epochs")
        self._is_planned = planned_epochs is not None
        self._first_epoch, self._span = 0, planned_epochs or _UNPLANNED_EPOCHS

    def _begin_run(self, max_epochs: int) -> None:
        if max_epochs and not self._is_planned:
            self._first_epoch, self._span = self.epoch, max_epochs

    def _progress(self, steps: Array | int, steps_per_epoch: int) -> Any:
        """At these steps of the present epoch: 0 at the very first, and 1 from the very last."""
        last = float(self._span * steps_per_epoch - 1)
        left = last - (self.epoch - self._first_epoch) * steps_per_epoch - steps
        return 1 - np.maximum(left, 0) / max(last, 1)
