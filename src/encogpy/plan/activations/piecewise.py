"""The activations that are made of straight lines and jumps."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.plan.activations.base import Builtin
from encogpy.plan.formula import Formula
from encogpy.plan.limits import MAX_NEURONS


@dataclass(frozen=True)
class ActivationLinear(Builtin):
    """z"""

    def __call__(self, z: Array) -> Array:
        return z

    def derivative(self, z: Array, a: Array) -> Array:
        return np.ones_like(z)

    def kernel(self) -> Formula:
        return Formula("linear")


@dataclass(frozen=True)
class ActivationReLU(Builtin):
    """z above `threshold_low`, and `low` elsewhere"""

    threshold_low: float = 0.0
    low: float = 0.0
    gain = math.sqrt(2)

    def __call__(self, z: Array) -> Array:
        if self.low == self.threshold_low:
            return np.maximum(z, self.low)
        return np.where(z <= self.threshold_low, self.low, z)

    def derivative(self, z: Array, a: Array) -> Array:
        return (z > self.threshold_low).astype(a.dtype)

    def kernel(self) -> Formula:
        return Formula("relu", center=self.threshold_low, low=self.low)

    @property
    def output_range(self) -> tuple[float, float]:
        return min(self.low, self.threshold_low), math.inf


@dataclass(frozen=True)
class ActivationRamp(Builtin):
    """`low` below `threshold_low`, `high` above `threshold_high`, and a line between"""

    threshold_high: float = 1.0
    threshold_low: float = 0.0
    high: float = 1.0
    low: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number(self.threshold_high, "threshold_high", above=self.threshold_low)

    def __call__(self, z: Array) -> Array:
        ramp = self.kernel()
        return np.clip(z, ramp.low, ramp.high) * ramp.slope + ramp.offset

    def derivative(self, z: Array, a: Array) -> Array:
        ramp = self.kernel()
        return ((z > ramp.low) & (z < ramp.high)).astype(a.dtype) * ramp.slope

    def kernel(self) -> Formula:
        start, end = self.threshold_low, self.threshold_high
        slope = (self.high - self.low) / (end - start)
        return Formula("ramp", slope, offset=self.low - start * slope, low=start, high=end)

    @property
    def output_range(self) -> tuple[float, float]:
        return min(self.low, self.high), max(self.low, self.high)


@dataclass(frozen=True)
class ActivationClippedLinear(ActivationRamp):
    """z clipped to [-1, 1]"""

    threshold_low: float = -1.0
    low: float = -1.0


@dataclass(frozen=True)
class ActivationBiPolar(Builtin):
    """1 above zero, and -1 elsewhere"""

    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return _either(z > 0, 1, -1, z)

    def kernel(self) -> Formula:
        return Formula("bipolar")


@dataclass(frozen=True)
class ActivationStep(Builtin):
    """`high` from `center` on, and `low` below it"""

    center: float = 0.0
    low: float = 0.0
    high: float = 1.0

    def __call__(self, z: Array) -> Array:
        return _either(z >= self.center, self.high, self.low, z)

    def kernel(self) -> Formula:
        return Formula("step", center=self.center, low=self.low, high=self.high)

    @property
    def output_range(self) -> tuple[float, float]:
        return min(self.low, self.high), max(self.low, self.high)


@dataclass(frozen=True)
class ActivationCompetitive(Builtin):
    """The `winners` largest sums over their total, and 0 for the rest.

    The lowest index wins a tie. Winners that add up to zero share equally.
    """

    winners: int = 1

    def __post_init__(self) -> None:
        checks.whole_number(self.winners, "winners", most=MAX_NEURONS)

    def __call__(self, z: Array) -> Array:
        best = np.argsort(-z, axis=-1, kind="stable")[..., : self.winners]
        top = np.take_along_axis(z, best, axis=-1)
        total = top.sum(axis=-1, keepdims=True)
        shares = np.where(total == 0, 1 / top.shape[-1], top / np.where(total == 0, 1, total))
        values = np.zeros_like(z, shares.dtype)
        np.put_along_axis(values, best, shares, axis=-1)
        return np.where(np.isnan(z).any(axis=-1, keepdims=True), np.nan, values)

    def kernel(self) -> Formula:
        return Formula("competitive", winners=self.winners)


def _either(condition: Array, yes: Any, no: Any, z: Array) -> Array:
    """np.where in the precision of `z`, keeping its NaNs."""
    return np.where(np.isnan(z), z, np.where(condition, yes, no)).astype(np.result_type(z, 1.0))
