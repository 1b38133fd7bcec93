"""What an activation is."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import ClassVar

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored
from encogpy.plan.formula import Formula


@stored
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

    def kernel(self) -> Formula | None:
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
class Builtin(Activation):
    """Immutable, so that a layer's plan cannot go out of date behind its back."""

    nonzero: ClassVar[tuple[str, ...]] = ("slope", "frequency", "width")

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type == "float":
                value = checks.number(getattr(self, field.name), field.name)
                if value == 0 and field.name in self.nonzero:
                    raise ValueError(f"{field.name} must not be zero")
                object.__setattr__(self, field.name, value)
