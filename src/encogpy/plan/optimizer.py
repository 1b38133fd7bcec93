"""An update rule at work on some weights, as plain data that any backend can apply."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored
from encogpy.plan.basis import TableBasis
from encogpy.plan.plan import Objective
from encogpy.plan.rules import Rule, cell


@stored
@dataclass(frozen=True)
class CosineSchedule:
    """The learning rate rises in a line for `warmup` epochs, and then falls along half a cosine.

    It reaches `final` times its full value after `epochs` in all, and stays there.
    """

    epochs: float
    warmup: float = 0.0
    final: float = 0.0

    def __post_init__(self) -> None:
        epochs = checks.number(self.epochs, "epochs", above=0)
        checks.number(self.warmup, "warmup", least=0, below=epochs)
        checks.number(self.final, "final", least=0, most=1)


@dataclass
class Average:
    """A running average of the weights, which keeps the share `decay` of its past at each step."""

    weights: Array
    decay: float
    mass: Array = field(default_factory=cell)  # 1 - decay^t, which corrects it for a short past


@dataclass
class Optimizer:
    rule: Rule
    state: Array  # what the rule remembers: vectors like the weights, end to end
    decay: Array | None = None  # for each weight, the multiple of it that joins its gradient
    decoupled: bool = False  # instead, each weight shrinks by that multiple of the learning rate
    schedule: CosineSchedule | None = None
    steps_per_epoch: int = 1
    average: Average | None = None
    basis: TableBasis | None = None  # with one, a step also writes on the gradient
    steps: Array = field(default_factory=cell)  # taken so far

    @classmethod
    def start(cls, rule: Rule, weights: Array) -> Self:
        state = np.zeros((len(rule.remembers), weights.size), weights.dtype)
        rule.start(state)
        return cls(rule, state.reshape(-1))

    @property
    def rows(self) -> Array:
        """The state, as a view with one row for each thing remembered."""
        count = len(self.rule.remembers)
        return self.state.reshape(count, self.state.size // max(count, 1))

    def next_objective(self, objective: Objective) -> Objective:
        """With the seed of the next step, since each step has noise of its own."""
        if objective.seed is None:
            return objective
        return objective._replace(seed=objective.seed + int(self.steps[0]))


class Bounds(NamedTuple):
    """A descent goes on while its error lies between these."""

    target: float = -math.inf
    ceiling: float = math.inf

    def hold(self, error: float) -> bool:
        return self.target < error < self.ceiling
