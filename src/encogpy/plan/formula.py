"""An activation as the compiled kernels and the exporters know it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from encogpy.base.arrays import Array
from encogpy.migrations import stored

RADIAL_FUNCTIONS = "gaussian", "mexican_hat", "multiquadric", "inverse_multiquadric"


class Formula(NamedTuple):
    """A name, and the settings that go with it. The others keep their defaults."""

    name: str
    slope: float = 1.0  # what the sum is multiplied by: sigmoid, tanh, sin, ramp, elliott
    scale: float = 1.0  # what the value is multiplied by: gaussian, elliott
    offset: float = 0.0  # what is then added: ramp, elliott
    center: float = 0.0  # the sum at the peak, bend or jump: gaussian, relu, step
    width: float = 1.0  # gaussian
    low: float = 0.0  # the value below the centre: relu, step; or the least sum that counts: ramp
    high: float = 0.0  # likewise above: step, ramp
    winners: int = 1  # competitive


class Function(Protocol):
    """What a backend needs of an activation. Arrays hold one row of a layer in each row."""

    def __call__(self, z: Array) -> Array: ...

    def backward(self, z: Array, a: Array, upstream: Array) -> Array: ...

    def kernel(self) -> Formula | None: ...


@stored
@dataclass(frozen=True)
class Basis:
    """What a node of radial basis functions has in place of an activation."""

    function: str  # one of RADIAL_FUNCTIONS

    def kernel(self) -> Formula:
        return Formula(f"radial_{self.function}")


def formula_name(activation: Function | Basis) -> str | None:
    """None for one that exists only in Python."""
    formula = activation.kernel()
    return formula and formula.name
