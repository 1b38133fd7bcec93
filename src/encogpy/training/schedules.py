"""Settings that change as training goes on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from encogpy import checks
from encogpy.backends.plan import Array
from encogpy.network import BasicNetwork
from encogpy.training.trainer import Trainer

Setting: TypeAlias = float | Sequence[float]

_UNPLANNED_EPOCHS = 10  # the span of a schedule that `iteration` follows with no plan


def _exponential(start: float, end: float, progress: Array) -> Array:
    return start * (end / start) ** progress


def _linear(start: float, end: float, progress: Array) -> Array:
    return start + (end - start) * progress


def _inverse(start: float, end: float, progress: Array) -> Array:
    return start / (1 + (start / end - 1) * progress)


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

    def at(self, progress: Array) -> Array:
        """The values where `progress` runs from 0 to 1."""
        values = self.decay(self.start, self.end, progress)
        return np.where(progress < 1, values, self.end)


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

    def _progress(self, steps: Array, steps_per_epoch: int) -> Array:
        """At these steps of the present epoch: 0 at the very first, and 1 from the very last."""
        done = float((self.epoch - self._first_epoch) * steps_per_epoch) + steps
        last = float(self._span * steps_per_epoch - 1)
        return np.minimum(done / last, 1) if last else np.ones(len(steps))
