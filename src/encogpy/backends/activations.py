"""Activation functions, with their true derivatives.

The formulas here serve the numpy backend; `kernel` names the compiled twin of each.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from encogpy import checks
from encogpy.backends.plan import MAX_NEURONS, Array, Formula, Kernel


class Activation(ABC):
    """Turns a layer's sums `z` into its values `a`; the last axis runs over the layer.

    A subclass of your own needs `__call__`, and `derivative` if gradients are to pass through it.
    A network that uses it runs on the numpy backend.
    """

    def __init_subclass__(cls) -> None:
        # A changed formula must not inherit its parent's compiled twin or range.
        if {"__call__", "derivative", "backward"} & set(vars(cls)) and "kernel" not in vars(cls):
            cls.kernel = Activation.kernel  # type: ignore[method-assign]
            if "__call__" in vars(cls) and "output_range" not in vars(cls):
                cls.output_range = Activation.output_range  # type: ignore[method-assign]

    @abstractmethod
    def __call__(self, z: Array) -> Array: ...

    def derivative(self, z: Array, a: Array) -> Array:
        """da/dz for each element."""
        raise ValueError(f"{self!r} has no element-wise derivative")

    def backward(self, z: Array, a: Array, upstream: Array) -> Array:
        """Turn a derivative with respect to `a` into one with respect to `z`."""
        return upstream * self.derivative(z, a)

    def kernel(self) -> Kernel | None:
        """The compiled formula and its settings, if there is one."""
        return None

    @property
    def has_derivative(self) -> bool:
        kind = type(self)
        return (
            kind.derivative is not Activation.derivative or kind.backward is not Activation.backward
        )

    @property
    def output_range(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def gain(self) -> float:
        """How much larger than a linear layer's its starting weights should be."""
        return 1.0

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


@dataclass(frozen=True)
class _Builtin(Activation):
    """Immutable, so that a layer's plan cannot go out of date behind its back."""

    nonzero: ClassVar[tuple[str, ...]] = ("slope", "frequency", "width")

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type == "float":
                value = checks.number(getattr(self, field.name), field.name)
                if value == 0 and field.name in self.nonzero:
                    raise ValueError(f"{field.name} must not be zero")
                object.__setattr__(self, field.name, value)


def _logistic(z: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


def _either(condition: Array, yes: Any, no: Any, z: Array) -> Array:
    """np.where in the precision of `z`, keeping its NaNs."""
    return np.where(np.isnan(z), z, np.where(condition, yes, no)).astype(np.result_type(z, 1.0))


@dataclass(frozen=True)
class ActivationLinear(_Builtin):
    """z"""

    def __call__(self, z: Array) -> Array:
        return z

    def derivative(self, z: Array, a: Array) -> Array:
        return np.ones_like(z)

    def kernel(self) -> Kernel:
        return (Formula.LINEAR,)


@dataclass(frozen=True)
class ActivationSigmoid(_Builtin):
    """1 / (1 + exp(-slope z))"""

    slope: float = 1.0
    output_range = (0.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return _logistic(z if self.slope == 1 else self.slope * z)

    def derivative(self, z: Array, a: Array) -> Array:
        return self.slope * a * (1 - a)

    def kernel(self) -> Kernel:
        return Formula.SIGMOID, self.slope

    @property
    def gain(self) -> float:
        return 2 / abs(self.slope)


@dataclass(frozen=True)
class ActivationSteepenedSigmoid(ActivationSigmoid):
    """1 / (1 + exp(-4.9 z))"""

    slope: float = 4.9


@dataclass(frozen=True)
class ActivationTANH(_Builtin):
    """tanh(slope z)"""

    slope: float = 1.0
    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return np.tanh(z if self.slope == 1 else self.slope * z)

    def derivative(self, z: Array, a: Array) -> Array:
        return 1 - a * a if self.slope == 1 else self.slope * (1 - a * a)

    def kernel(self) -> Kernel:
        return Formula.TANH, self.slope

    @property
    def gain(self) -> float:
        return 1 / abs(self.slope)


@dataclass(frozen=True)
class ActivationBipolarSteepenedSigmoid(ActivationTANH):
    """tanh(2.45 z)"""

    slope: float = 2.45


@dataclass(frozen=True)
class ActivationReLU(_Builtin):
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

    def kernel(self) -> Kernel:
        return Formula.RELU, self.threshold_low, self.low

    @property
    def output_range(self) -> tuple[float, float]:
        return min(self.low, self.threshold_low), math.inf


@dataclass(frozen=True)
class ActivationSmoothReLU(_Builtin):
    """ln(1 + exp(z))"""

    output_range = (0.0, math.inf)

    def __call__(self, z: Array) -> Array:
        return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))

    def derivative(self, z: Array, a: Array) -> Array:
        return _logistic(z)

    def kernel(self) -> Kernel:
        return (Formula.SOFTPLUS,)


@dataclass(frozen=True)
class ActivationSoftMax(_Builtin):
    """exp(z) over its sum across the layer"""

    output_range = (0.0, 1.0)

    def __call__(self, z: Array) -> Array:
        powers = np.exp(z - z.max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)

    def backward(self, z: Array, a: Array, upstream: Array) -> Array:
        return a * (upstream - (a * upstream).sum(axis=-1, keepdims=True))

    def kernel(self) -> Kernel:
        return (Formula.SOFTMAX,)


@dataclass(frozen=True)
class ActivationExp(_Builtin):
    """exp(z), the output for the Poisson loss"""

    output_range = (0.0, math.inf)

    def __call__(self, z: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(z)

    def derivative(self, z: Array, a: Array) -> Array:
        return a

    def kernel(self) -> Kernel:
        return (Formula.EXP,)


@dataclass(frozen=True)
class ActivationLOG(_Builtin):
    """sign(z) ln(1 + |z|)"""

    def __call__(self, z: Array) -> Array:
        return np.copysign(np.log1p(np.abs(z)), z)

    def derivative(self, z: Array, a: Array) -> Array:
        return 1 / (1 + np.abs(z))

    def kernel(self) -> Kernel:
        return (Formula.LOG,)


@dataclass(frozen=True)
class ActivationSIN(_Builtin):
    """sin(frequency z). Encog uses a frequency of 2 from version 3.1."""

    frequency: float = 1.0
    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return np.sin(self.frequency * z)

    def derivative(self, z: Array, a: Array) -> Array:
        return self.frequency * np.cos(self.frequency * z)

    def kernel(self) -> Kernel:
        return Formula.SIN, self.frequency


@dataclass(frozen=True)
class ActivationGaussian(_Builtin):
    """peak exp(-(z - center)² / (2 width²)). Encog fixes the width at 0.08**0.5 from 3.2."""

    center: float = 0.0
    peak: float = 1.0
    width: float = 1.0

    def __call__(self, z: Array) -> Array:
        return self.peak * np.exp(-0.5 * ((z - self.center) / self.width) ** 2)

    def derivative(self, z: Array, a: Array) -> Array:
        return a * (self.center - z) / self.width**2

    def kernel(self) -> Kernel:
        return Formula.GAUSSIAN, self.center, self.peak, self.width

    @property
    def output_range(self) -> tuple[float, float]:
        return min(0.0, self.peak), max(0.0, self.peak)


@dataclass(frozen=True)
class ActivationRamp(_Builtin):
    """`low` below `threshold_low`, `high` above `threshold_high`, and a line between"""

    threshold_high: float = 1.0
    threshold_low: float = 0.0
    high: float = 1.0
    low: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number(self.threshold_high, "threshold_high", above=self.threshold_low)

    def __call__(self, z: Array) -> Array:
        _, start, end, slope, offset = self.kernel()
        return np.clip(z, start, end) * slope + offset

    def derivative(self, z: Array, a: Array) -> Array:
        _, start, end, slope, _ = self.kernel()
        return ((z > start) & (z < end)).astype(a.dtype) * slope

    def kernel(self) -> Kernel:
        start, end = self.threshold_low, self.threshold_high
        slope = (self.high - self.low) / (end - start)
        return Formula.RAMP, start, end, slope, self.low - start * slope

    @property
    def output_range(self) -> tuple[float, float]:
        return min(self.low, self.high), max(self.low, self.high)


@dataclass(frozen=True)
class ActivationClippedLinear(ActivationRamp):
    """z clipped to [-1, 1]"""

    threshold_low: float = -1.0
    low: float = -1.0


@dataclass(frozen=True)
class ActivationElliottSymmetric(_Builtin):
    """s / (1 + |s|), with s = slope z"""

    slope: float = 1.0
    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        _, slope, scale, offset = self.kernel()
        s = np.clip(slope * z, -1e30, 1e30)
        return s / (1 + np.abs(s)) * scale + offset

    def derivative(self, z: Array, a: Array) -> Array:
        _, slope, scale, _ = self.kernel()
        return slope * scale / (1 + np.abs(slope * z)) ** 2

    def kernel(self) -> Kernel:
        low, high = self.output_range
        return Formula.ELLIOTT, self.slope, (high - low) / 2, (high + low) / 2


@dataclass(frozen=True)
class ActivationElliott(ActivationElliottSymmetric):
    """(1 + s / (1 + |s|)) / 2, with s = slope z"""

    output_range = (0.0, 1.0)


@dataclass(frozen=True)
class ActivationBiPolar(_Builtin):
    """1 above zero, and -1 elsewhere"""

    output_range = (-1.0, 1.0)

    def __call__(self, z: Array) -> Array:
        return _either(z > 0, 1, -1, z)

    def kernel(self) -> Kernel:
        return (Formula.BIPOLAR,)


@dataclass(frozen=True)
class ActivationStep(_Builtin):
    """`high` from `center` on, and `low` below it"""

    center: float = 0.0
    low: float = 0.0
    high: float = 1.0

    def __call__(self, z: Array) -> Array:
        return _either(z >= self.center, self.high, self.low, z)

    def kernel(self) -> Kernel:
        return Formula.STEP, self.center, self.low, self.high

    @property
    def output_range(self) -> tuple[float, float]:
        return min(self.low, self.high), max(self.low, self.high)


@dataclass(frozen=True)
class ActivationCompetitive(_Builtin):
    """The `winners` largest sums over their total, and 0 for the rest.

    The lowest index wins a tie. Winners that add up to zero share equally.
    """

    winners: int = 1

    def __post_init__(self) -> None:
        checks.whole_number(self.winners, "winners", most=MAX_NEURONS)

    def __call__(self, z: Array) -> Array:
        best = np.argsort(-z, axis=-1, kind="stable")[..., : self.winners]
        top = np.take_along_axis(z, best, axis=-1)
        pot = top.sum(axis=-1, keepdims=True)
        shares = np.where(pot == 0, 1 / top.shape[-1], top / np.where(pot == 0, 1, pot))
        values = np.zeros_like(z, shares.dtype)
        np.put_along_axis(values, best, shares, axis=-1)
        return np.where(np.isnan(z).any(axis=-1, keepdims=True), np.nan, values)

    def kernel(self) -> Kernel:
        return Formula.COMPETITIVE, self.winners


ACTIVATIONS: dict[str, Activation] = {
    "linear": ActivationLinear(),
    "sigmoid": ActivationSigmoid(),
    "tanh": ActivationTANH(),
    "relu": ActivationReLU(),
    "softmax": ActivationSoftMax(),
    "smooth_relu": ActivationSmoothReLU(),
    "exp": ActivationExp(),
    "log": ActivationLOG(),
    "sin": ActivationSIN(),
    "gaussian": ActivationGaussian(),
    "ramp": ActivationRamp(),
    "clipped_linear": ActivationClippedLinear(),
    "elliott": ActivationElliott(),
    "elliott_symmetric": ActivationElliottSymmetric(),
    "steepened_sigmoid": ActivationSteepenedSigmoid(),
    "bipolar_steepened_sigmoid": ActivationBipolarSteepenedSigmoid(),
    "bipolar": ActivationBiPolar(),
    "step": ActivationStep(),
    "competitive": ActivationCompetitive(),
}


def as_activation(activation: str | Activation) -> Activation:
    if isinstance(activation, Activation):
        return activation
    if not isinstance(activation, str):
        raise TypeError(f"activation must be a name or an Activation object, got {activation!r}")
    return checks.choice(activation, "activation", ACTIVATIONS)


def describe(activation: Activation) -> str:
    """Its name if it has one, as it would be written in a call."""
    names = [name for name, known in ACTIVATIONS.items() if known == activation]
    return repr(names[0] if names else activation)
