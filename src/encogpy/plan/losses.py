"""The losses: what a row's outputs cost, given its ideals.

Each has a file of its name in both backends.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from encogpy.base import checks
from encogpy.migrations import stored
from encogpy.plan.formula import Basis, Function, formula_name

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


@stored
@dataclass(frozen=True)
class Loss:
    name: ClassVar[str]
    averages_outputs: ClassVar[bool] = True  # or else a row's loss is the sum over its outputs
    of_sums: ClassVar[bool] = False  # its derivative is for the output's sums, not for its values

    def check_output(self, activation: Function | Basis) -> None:
        """Refuse an output on which this loss has no meaning."""

    def check_ideals(self, low: float, high: float) -> None:
        """The same for a range of ideals."""


class SquaredError(Loss):
    name = "squared_error"


class PerceptronError(Loss):
    """The squared error, with the output's slope taken as 1."""

    name = "squared_error"
    of_sums = True


@dataclass(frozen=True)
class CrossEntropy(Loss):
    """If it `is_capped`, its value takes no probability below epsilon; its gradient is the same."""

    name = "cross_entropy"
    averages_outputs, of_sums = False, True
    is_capped: bool = False

    def cap(self, dtype: DTypeLike) -> float:
        """The most for -ln(probability)."""
        return -math.log(np.finfo(dtype).eps) if self.is_capped else math.inf

    def check_output(self, activation: Function | Basis) -> None:
        if formula_name(activation) not in ("softmax", "sigmoid"):
            raise ValueError(f"cross-entropy needs a softmax or sigmoid output, got {activation}")

    def check_ideals(self, low: float, high: float) -> None:
        if low < 0 or high > 1:
            raise ValueError(f"cross-entropy needs ideals from 0 to 1, got {low:g} to {high:g}")


class Poisson(Loss):
    """Half the deviance."""

    name = "poisson"
    averages_outputs, of_sums = False, True

    def check_output(self, activation: Function | Basis) -> None:
        if formula_name(activation) != "exp":
            raise ValueError(f"the Poisson loss needs an exp output, got {activation}")

    def check_ideals(self, low: float, high: float) -> None:
        if low < 0:
            raise ValueError(f"the Poisson loss needs ideals of at least 0, got {low:g}")


@dataclass(frozen=True)
class HuberLoss(Loss):
    """Half the squared miss up to `delta`, and a straight line beyond (Huber, 1964).

    No outlier pulls harder than a miss of `delta` does. It is averaged over rows and outputs.
    """

    name = "huber"
    delta: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", checks.number(self.delta, "delta", above=0))


@dataclass(frozen=True)
class QuantileLoss(Loss):
    """The pinball loss, which is least where that share of the ideals lie below the output.

    An output that is too low costs `quantile` for each unit, and one that is too high costs
    1 - `quantile`. It is averaged over rows and outputs.
    """

    name = "quantile"
    quantile: float = 0.5

    def __post_init__(self) -> None:
        quantile = checks.number(self.quantile, "quantile", above=0, below=1)
        object.__setattr__(self, "quantile", quantile)


LOSSES: dict[str, Loss] = {
    loss.name: loss
    for loss in (SquaredError(), CrossEntropy(), Poisson(), HuberLoss(), QuantileLoss())
}


def as_loss(loss: str | Loss) -> Loss:
    return loss if isinstance(loss, Loss) else checks.choice(loss, "loss", LOSSES)
