"""The activations that curve."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from encogpy.base.arrays import Array
from encogpy.plan.activations.base import Builtin
from encogpy.plan.formula import Formula


@dataclass(frozen=True)
class ActivationSigmoid(Builtin):
    """1 / (1 + exp(-slope z))"""

    slope: float = 1.0
    output_range = (0.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return _logistic(z if self.slope == 1 else self.slope * z)

    def derivative(self, z: Array, a: Array) -> Array:
        return self.slope * a * (1 - a)

    def kernel(self) -> Formula:
        return Formula("sigmoid", self.slope)

    @property
    def gain(self) -> float:
        return 2 / abs(self.slope)


@dataclass(frozen=True)
class ActivationSteepenedSigmoid(ActivationSigmoid):
    """1 / (1 + exp(-4.9 z))"""

    slope: float = 4.9


@dataclass(frozen=True)
class ActivationTANH(Builtin):
    """tanh(slope z)"""

    slope: float = 1.0
    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return np.tanh(z if self.slope == 1 else self.slope * z)

    def derivative(self, z: Array, a: Array) -> Array:
        return 1 - a * a if self.slope == 1 else self.slope * (1 - a * a)

    def kernel(self) -> Formula:
        return Formula("tanh", self.slope)

    @property
    def gain(self) -> float:
        return 1 / abs(self.slope)


@dataclass(frozen=True)
class ActivationBipolarSteepenedSigmoid(ActivationTANH):
    """tanh(2.45 z)"""

    slope: float = 2.45


@dataclass(frozen=True)
class ActivationSmoothReLU(Builtin):
    """ln(1 + exp(z))"""

    output_range = (0.0, math.inf)

    def __call__(self, z: Array) -> Array:
        return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))

    def derivative(self, z: Array, a: Array) -> Array:
        return _logistic(z)

    def kernel(self) -> Formula:
        return Formula("softplus")


@dataclass(frozen=True)
class ActivationSoftMax(Builtin):
    """exp(z) over its sum across the layer"""

    output_range = (0.0, 1.0)

    def __call__(self, z: Array) -> Array:
        powers = np.exp(z - z.max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)

    def backward(self, z: Array, a: Array, upstream: Array) -> Array:
        return a * (upstream - (a * upstream).sum(axis=-1, keepdims=True))

    def kernel(self) -> Formula:
        return Formula("softmax")


@dataclass(frozen=True)
class ActivationExp(Builtin):
    """exp(z), the output for the Poisson loss"""

    output_range = (0.0, math.inf)

    def __call__(self, z: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(z)

    def derivative(self, z: Array, a: Array) -> Array:
        return a

    def kernel(self) -> Formula:
        return Formula("exp")


@dataclass(frozen=True)
class ActivationLOG(Builtin):
    """sign(z) ln(1 + |z|)"""

    def __call__(self, z: Array) -> Array:
        return np.copysign(np.log1p(np.abs(z)), z)

    def derivative(self, z: Array, a: Array) -> Array:
        return 1 / (1 + np.abs(z))

    def kernel(self) -> Formula:
        return Formula("log")


@dataclass(frozen=True)
class ActivationSIN(Builtin):
    """sin(frequency z). Encog uses a frequency of 2 from version 3.1."""

    frequency: float = 1.0
    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return np.sin(self.frequency * z)

    def derivative(self, z: Array, a: Array) -> Array:
        return self.frequency * np.cos(self.frequency * z)

    def kernel(self) -> Formula:
        return Formula("sin", self.frequency)


@dataclass(frozen=True)
class ActivationGaussian(Builtin):
    """peak exp(-(z - center)² / (2 width²)). Encog fixes the width at 0.08**0.5 from 3.2."""

    center: float = 0.0
    peak: float = 1.0
    width: float = 1.0

    def __call__(self, z: Array) -> Array:
        return self.peak * np.exp(-0.5 * ((z - self.center) / self.width) ** 2)

    def derivative(self, z: Array, a: Array) -> Array:
        return a * (self.center - z) / self.width**2

    def kernel(self) -> Formula:
        return Formula("gaussian", scale=self.peak, center=self.center, width=self.width)

    @property
    def output_range(self) -> tuple[float, float]:
        return min(0.0, self.peak), max(0.0, self.peak)


@dataclass(frozen=True)
class ActivationElliottSymmetric(Builtin):
    """s / (1 + |s|), with s = slope z"""

    slope: float = 1.0
    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        formula, s = self.kernel(), np.clip(self.slope * z, -1e30, 1e30)
        return s / (1 + np.abs(s)) * formula.scale + formula.offset

    def derivative(self, z: Array, a: Array) -> Array:
        return self.slope * self.kernel().scale / (1 + np.abs(self.slope * z)) ** 2

    def kernel(self) -> Formula:
        low, high = self.output_range
        return Formula("elliott", self.slope, scale=(high - low) / 2, offset=(high + low) / 2)


@dataclass(frozen=True)
class ActivationElliott(ActivationElliottSymmetric):
    """(1 + s / (1 + |s|)) / 2, with s = slope z"""

    output_range = (0.0, 1.0)


def _logistic(z: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))
