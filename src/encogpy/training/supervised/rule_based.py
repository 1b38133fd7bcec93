"""Trainers whose update is one of the kernels' rules."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.plan.rules import Rule, RuleKind
from encogpy.training.sources.base import Descent
from encogpy.training.supervised.gradient import GradientTrainer

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

# A burst of epochs inside the kernel covers this much work, some milliseconds, at most.
_BURST_WORK = 2**27
_BURST_EPOCHS = 1000
_STEP_WORK = 16  # rows' worth, for each step of a small batch
_RUNAWAY = 1e12  # times the ideals' square and the first error


class RuleTrainer(GradientTrainer):
    """A subclass names its rule and that rule's settings."""

    _rng: Generator | None = None

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        kind: RuleKind,
        settings: Sequence[float],
        /,
        **options: Any,
    ) -> None:
        super().__init__(network, inputs, ideals, **options)
        self._kind, self._settings = kind, list(settings)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._rule = Rule.start(self._kind, self._settings, self.network.weights)
        self._rule_frozen: bytes | None = None

    def _present_rule(self) -> Rule:
        frozen = self.network.frozen
        if (key := frozen.tobytes()) != self._rule_frozen:
            if self._kind >= RuleKind.GRADIENT:  # or momentum would carry frozen weights on
                self._rule.rows[:, frozen] = 0
            self._rule, self._rule_frozen = self._rule._replace(decay=self._decay), key
        return self._rule

    def _train_epoch(self, target: float) -> float:
        if self._batch_size:
            return float(self._train_epochs(1, target)[0])
        error = self._measure()
        if target < error < math.inf:
            step = self._source.engine.kernels.step
            step(self._present_rule(), self.network.weights, self._gradient, error)
        return error

    def _train_epochs(self, most: int, target: float) -> Sequence[float] | Array:
        source = self._source
        steps = _STEP_WORK // self._batch_size if self._batch_size else 0
        work = source.rows * source.engine.plan.work * (1 + steps)
        epochs = max(1, min(_BURST_WORK // work, _BURST_EPOCHS, most))
        rule = self._present_rule()
        descent = Descent(self.network.weights, self._objective, rule, epochs, target, self._rng)
        if self._batch_size:
            return source.descend_batches(descent)
        errors = source.descend(descent) if most > 1 else None
        return [self._train_epoch(target)] if errors is None else errors


class RateTrainer(RuleTrainer):
    """A rule with a learning rate, on the full batch or on small ones.

    Parameters
    ----------
    batch_size
        Rows, or for a recurrent network sequences, in each step; 1 is online, and None all of them.
    shuffle, seed
        Whether each epoch takes them in a new order, and which.
    """

    _rate_unit = 1.0

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        kind: RuleKind,
        settings: Sequence[float],
        /,
        *,
        batch_size: int | None = None,
        shuffle: bool = True,
        seed: int | Generator | None = 0,
        **options: Any,
    ) -> None:
        if batch_size is not None:
            self._batch_size = checks.whole_number(batch_size, "batch_size")
        self._rng = checks.generator(seed) if checks.flag(shuffle, "shuffle") else None
        checks.number(settings[0], "learning_rate", above=0)
        super().__init__(network, inputs, ideals, kind, settings, **options)
        self.learning_rate = settings[0]
        size = max(1, *map(abs, self._source.ideal_range))
        first_error = self._source.evaluate(network.weights, self._objective)
        self._ceiling = _RUNAWAY * max(size * size, first_error)

    @property
    def learning_rate(self) -> float:
        """It may be changed between epochs, by a callback for instance."""
        return self._settings[0] / self._rate_unit

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        rate = checks.number(rate, "learning_rate", above=0)
        self._settings[0] = self._rule.settings[0] = rate * self._rate_unit
