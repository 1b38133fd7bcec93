"""The learners of an ActivationNetwork.

AForge.NET's error is half the sum of the squares, where the engine's is their mean, so rates and
errors are converted by half the number of outputs.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.aforge.functions import ThresholdFunction
from encogpy.compat.aforge.learner import Learner, clamped
from encogpy.compat.aforge.networks import ActivationNetwork
from encogpy.migrations import stored
from encogpy.plan.losses import Loss, PerceptronError, SquaredError
from encogpy.plan.rules import Gradient, Momentum, Resilient, Rule
from encogpy.training.supervised.stepper import Stepper

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@stored
class _SupervisedLearner(Learner):
    """Online descent, unless a subclass has a `_learn` of its own."""

    __slots__ = ("_network", "_stepper", "_widths")
    _loss: ClassVar[Loss] = SquaredError()
    _needs_one_layer: ClassVar = False
    _needs_derivative: ClassVar = True

    def __init__(self, network: ActivationNetwork) -> None:
        name = type(self).__name__
        if not isinstance(network, ActivationNetwork):
            raise TypeError(f"{name} needs an ActivationNetwork, got {type(network).__name__}")
        if self._needs_one_layer and len(network.layers) > 1:
            raise ValueError(f"{name} needs a network of one layer, got {len(network.layers)}")
        self._network, self._rate = network, 0.1
        self._widths = network.inputs_count, len(network.layers[-1].neurons)
        self._stepper = Stepper.start(self._rule(self._widths[1] / 2), network.network.weights)

    def _rule(self, scale: float) -> Rule:
        """The core's rule for the present settings, if AForge's error is `scale` times its own."""
        return Gradient(self._rate * scale)

    def run(self, input: ArrayLike, output: ArrayLike) -> float:
        """Learn from one sample. Returns its error, from before the update."""
        inputs = _rows(input, "input", self._widths[0])
        ideals = _rows(output, "output", self._widths[1])
        if len(inputs) != 1 or len(ideals) != 1:
            raise ValueError("run takes one sample; run_epoch takes many")
        return self._checked_learn(inputs, ideals)

    def run_epoch(self, input: ArrayLike, output: ArrayLike) -> float:
        """Learn from the samples, in their order. Returns the sum of their errors."""
        inputs = _rows(input, "input", self._widths[0])
        ideals = _rows(output, "output", self._widths[1])
        if len(inputs) != len(ideals):
            raise ValueError(f"input has {len(inputs)} rows, but output has {len(ideals)}")
        return self._checked_learn(inputs, ideals) if len(inputs) else 0.0

    def _checked_learn(self, inputs: Array, ideals: Array) -> float:
        if self._needs_derivative and _is_step(self._network):
            raise ValueError(
                f"{type(self).__name__} cannot learn through a ThresholdFunction, whose "
                "derivative is zero; use PerceptronLearning or a SigmoidFunction"
            )
        if not math.isfinite(error := self._learn(inputs, ideals)):
            checks.finite(self._network.network.weights, "weights", np.float64)
            raise FloatingPointError("the error is too large to hold; scale the data")
        return error

    def _learn(self, inputs: Array, ideals: Array) -> float:
        stepper, scale = self._stepper, self._widths[1] / 2
        stepper.rule = self._rule(scale)
        return stepper.online(self._network.network.structure, inputs, ideals, self._loss) * scale


class BackPropagationLearning(_SupervisedLearner):
    """After each sample, change = rate * (momentum * last change - (1 - momentum) * gradient)."""

    __slots__ = ("_momentum",)

    def __init__(self, network: ActivationNetwork) -> None:
        self._momentum = 0.0
        super().__init__(network)

    @property
    def momentum(self) -> float:
        """Held between 0 and 1."""
        return self._momentum

    @momentum.setter
    def momentum(self, value: float) -> None:
        self._momentum = clamped(value, "momentum")

    def _rule(self, scale: float) -> Rule:
        rate, momentum = self._rate, self._momentum
        return Momentum(rate * (1 - momentum) * scale, rate * momentum)


class DeltaRuleLearning(_SupervisedLearner):
    """Gradient descent after each sample, for a network of one layer."""

    __slots__ = ()
    _needs_one_layer = True


class PerceptronLearning(_SupervisedLearner):
    """Rosenblatt's rule, for a network of one layer. Its error is the sum of absolute misses."""

    __slots__ = ()
    _loss = PerceptronError()
    _needs_one_layer = True
    _needs_derivative = False

    def _learn(self, inputs: Array, ideals: Array) -> float:
        if _is_step(self._network) and ((ideals == 0) | (ideals == 1)).all():
            # Every miss is 0 or 1 in size, so their sum is the sum of their squares.
            return float(round(2 * super()._learn(inputs, ideals)))
        error = 0.0
        for row, ideal in zip(inputs[:, None], ideals[:, None], strict=True):
            error += float(np.abs(ideal - self._network.network.compute(row)).sum())
            super()._learn(row, ideal)
        return error


class ResilientBackpropagationLearning(_SupervisedLearner):
    """One step of iRPROP- for each call. Setting `learning_rate` sets every weight's step."""

    __slots__ = ()

    def __init__(self, network: ActivationNetwork) -> None:
        super().__init__(network)
        self.learning_rate = 0.0125

    def _rule(self, scale: float) -> Rule:
        return Resilient(self._rate, min_step=1e-6, max_step=50, increase=1.2, decrease=0.5)

    def _set_rate(self, value: float) -> None:
        self._rate = checks.number(value, "learning_rate", least=1e-6, most=50)
        self._stepper.set_step_sizes(self._rate)

    def _learn(self, inputs: Array, ideals: Array) -> float:
        structure, scale = self._network.network.structure, self._widths[1] / 2
        return self._stepper.step(structure, inputs, ideals, self._loss, scale)


def _is_step(network: ActivationNetwork) -> bool:
    return type(network.activation_function) is ThresholdFunction


def _rows(values: ArrayLike, name: str, width: int) -> Array:
    return checks.finite(checks.table(values, name, width), name, np.float64)
