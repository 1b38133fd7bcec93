"""Gradient descent, and the rules that adapt it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.plan import rules
from encogpy.training.supervised.gradient import Point, SearchTrainer
from encogpy.training.supervised.rule_based import RateTrainer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Backpropagation(RateTrainer):
    """Each change is `momentum` times the last one, less `learning_rate` times the gradient.

    The rate defaults to 0.1 on the full batch and to 0.01 on smaller ones. With `nesterov`, each
    step looks ahead to where the momentum leads (Sutskever et al., 2013).
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        learning_rate: float | None = None,
        momentum: float = 0.9,
        batch_size: int | None = None,
        *,
        nesterov: bool = False,
        **options: Any,
    ) -> None:
        if learning_rate is None:
            learning_rate = 0.1 if batch_size is None else 0.01
        nesterov = checks.flag(nesterov, "nesterov")
        rule: rules.Rule = rules.Gradient(learning_rate)
        if momentum := checks.number(momentum, "momentum", least=0, below=1):
            rule = rules.Momentum(learning_rate, momentum, nesterov)
        super().__init__(network, inputs, ideals, rule, batch_size=batch_size, **options)


class Adam(RateTrainer):
    """Steps by the running mean of the gradient over its running root mean square.

    Kingma and Ba (2015), with their defaults. With `weight_decay` and `decoupled=True` it is AdamW.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        learning_rate: float = 0.001,
        *,
        batch_size: int | None = 32,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        **options: Any,
    ) -> None:
        rule = rules.Adam(
            learning_rate,
            checks.number(beta1, "beta1", least=0, below=1),
            checks.number(beta2, "beta2", least=0, below=1),
            checks.number(epsilon, "epsilon", least=1e-30),
        )
        super().__init__(network, inputs, ideals, rule, batch_size=batch_size, **options)


class QuickPropagation(RateTrainer):
    """Each weight jumps to the bottom of the parabola through its last two slopes (Fahlman, 1988).

    A jump is at most `max_growth` times the one before. `learning_rate` starts a weight moving,
    and helps it while the slope keeps its sign.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        learning_rate: float = 0.1,
        *,
        max_growth: float = 1.75,
        weight_decay: float = 1e-5,
        **options: Any,
    ) -> None:
        if options.get("batch_size") is not None:
            raise ValueError(
                "Quickprop compares the slopes of whole epochs; it takes no batch_size"
            )
        rule = rules.Quickprop(learning_rate, checks.number(max_growth, "max_growth", least=1))
        super().__init__(network, inputs, ideals, rule, weight_decay=weight_decay, **options)


class ManhattanPropagation(RateTrainer):
    """Each weight moves by `learning_rate` against its gradient, if that exceeds `tolerance`."""

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        learning_rate: float = 0.01,
        *,
        tolerance: float = 0.0,
        **options: Any,
    ) -> None:
        rule = rules.Manhattan(learning_rate, checks.number(tolerance, "tolerance", least=0))
        super().__init__(network, inputs, ideals, rule, **options)


class AdaptiveBackpropagation(SearchTrainer):
    """Full-batch descent whose rate grows while the error falls: MATLAB's `traingdx`.

    With no momentum it is `traingda`. A step that raises the error by more than the factor
    `max_increase` is thrown away, and the rate shrinks. As in MATLAB, the gradient enters each
    change multiplied by 1 - momentum.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        learning_rate: float = 0.01,
        momentum: float = 0.9,
        *,
        increase: float = 1.05,
        decrease: float = 0.7,
        max_increase: float = 1.04,
        **options: Any,
    ) -> None:
        self._first_rate = checks.number(learning_rate, "learning_rate", above=0)
        self._momentum = checks.number(momentum, "momentum", least=0, below=1)
        self._increase = checks.number(increase, "increase", least=1)
        self._decrease = checks.number(decrease, "decrease", above=0, most=1)
        self._max_increase = checks.number(max_increase, "max_increase", least=1)
        super().__init__(network, inputs, ideals, **options)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.learning_rate = self._first_rate
        self._change: Array | None = None
        self._lowest: Point | None = None
        self._idle = 0

    def _search(self, here: Point) -> Point | None:
        # At a minimum this rule never settles: its rate grows until it is thrown out again.
        self._idle += 1
        if self._lowest is None or here.cost < self._lowest.cost:
            self._lowest, self._idle = here, 0
        if self._idle >= 1000:
            return None if here is self._lowest else self._lowest
        change = -self.learning_rate * here.slope
        if self._change is not None:
            change += self._momentum * (self._change - change)
        there = self._probe(here.weights + change)
        if there.cost > self._max_increase * here.cost:
            self.learning_rate *= self._decrease
            self._change = None
            return here
        if there.cost < here.cost:
            self.learning_rate *= self._increase
        self._change = change
        return there
