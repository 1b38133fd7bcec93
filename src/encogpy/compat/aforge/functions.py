"""The activation functions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored
from encogpy.plan.activations import (
    Activation,
    ActivationSigmoid,
    ActivationStep,
    ActivationTANH,
)


@stored
class ActivationFunction(ABC):
    """`activation` is the engine's form of it, and is replaced whenever a setting changes."""

    __slots__ = ("activation",)
    activation: Activation

    def function(self, x: Any) -> Any:
        return self.activation(np.asarray(x, np.float64))[()]

    def derivative(self, x: Any) -> Any:
        return self.derivative2(self.function(x))

    @abstractmethod
    def derivative2(self, y: Any) -> Any:
        """The derivative where the function's value is `y`."""


class _Smooth(ActivationFunction):
    __slots__ = ("_alpha",)

    def __init__(self, alpha: float = 2) -> None:
        self.alpha = alpha

    @property
    def alpha(self) -> float:
        return self._alpha

    @alpha.setter
    def alpha(self, value: float) -> None:
        if not (alpha := checks.number(value, "alpha")):
            raise ValueError("alpha must not be zero")
        self._alpha, self.activation = alpha, self._with(alpha)

    @abstractmethod
    def _with(self, alpha: float) -> Activation: ...

    def derivative2(self, y: Any) -> Any:
        return self.activation.derivative(y, y)  # neither formula reads the sum


class SigmoidFunction(_Smooth):
    """1 / (1 + exp(-alpha x))"""

    __slots__ = ()

    def _with(self, alpha: float) -> Activation:
        return ActivationSigmoid(alpha)


class BipolarSigmoidFunction(_Smooth):
    """tanh(alpha x / 2)"""

    __slots__ = ()

    def _with(self, alpha: float) -> Activation:
        return ActivationTANH(alpha / 2)


class ThresholdFunction(ActivationFunction):
    """1 from zero on, and 0 below it."""

    __slots__ = ()

    def __init__(self) -> None:
        self.activation = ActivationStep()

    def derivative2(self, y: Any) -> Any:
        return np.zeros_like(y, np.float64)[()]


class _OwnFunction(Activation):
    """A user's object with `function(x)` and `derivative2(y)`, called one number at a time."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __call__(self, z: Array) -> Array:
        return np.vectorize(self.source.function, [np.float64])(z)

    def derivative(self, z: Array, a: Array) -> Array:
        return np.vectorize(self.source.derivative2, [np.float64])(a)


def is_builtin(function: Any) -> bool:
    return type(function) in (SigmoidFunction, BipolarSigmoidFunction, ThresholdFunction)


def activation_of(function: Any) -> Activation:
    if is_builtin(function):
        return function.activation
    if isinstance(function, type) or not all(
        callable(getattr(function, name, None)) for name in ("function", "derivative2")
    ):
        raise TypeError(
            "function must be like SigmoidFunction(), with the methods function and derivative2; "
            f"got {function!r}"
        )
    return _OwnFunction(function)
