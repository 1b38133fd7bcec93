"""The update rules: how a weight changes, given its gradient and what is remembered of it.

Each has a file of its name in both backends. A number that a step changes is held in a `cell`, so
that a kernel can change it in place.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.migrations import stored


def cell(value: float = 0.0) -> Array:
    return np.array([value], np.float64)


@stored
@dataclass
class Rule:
    name: ClassVar[str]
    remembers: ClassVar[tuple[str, ...]] = ()  # of each weight
    coasts: ClassVar[bool] = False  # what it remembers moves a weight that has no gradient
    rate: float

    def start(self, state: Array) -> None:
        """Forget all earlier steps. `state` has a row of zeros for each thing that it remembers."""


class Gradient(Rule):
    name = "gradient"


@dataclass
class Momentum(Rule):
    name = "momentum"
    remembers, coasts = ("velocity",), True
    momentum: float
    nesterov: bool = False


@dataclass
class Adam(Rule):
    name = "adam"
    remembers, coasts = ("mean", "mean square"), True
    beta1: float
    beta2: float
    epsilon: float
    early_epsilon: bool = False  # it joins the root mean square before that is corrected for bias
    mean_mass: Array = field(default_factory=cell)  # 1 - beta1^t
    square_mass: Array = field(default_factory=cell)  # 1 - beta2^t

    def start(self, state: Array) -> None:
        self.mean_mass, self.square_mass = cell(), cell()


@dataclass
class Resilient(Rule):
    """RPROP, whose `rate` is the size of each weight's first step.

    Where the gradient's sign flips, a weight `waits` for an epoch, and if it `backtracks` it takes
    back its last move, always or `only_if_worse`.
    """

    name = "resilient"
    remembers = "step", "sign", "change"
    min_step: float
    max_step: float
    increase: float
    decrease: float
    waits: bool = True
    backtracks: bool = False
    only_if_worse: bool = False
    last_cost: Array = field(default_factory=partial(cell, math.inf))

    def __post_init__(self) -> None:
        self.increase = checks.number(self.increase, "increase", least=1)
        self.decrease = checks.number(self.decrease, "decrease", above=0, most=1)
        least = self.min_step = checks.number(self.min_step, "min_step", least=0)
        most = self.max_step = checks.number(self.max_step, "max_step", least=least, most=1e30)
        self.rate = checks.number(self.rate, "initial_step", above=0, least=least, most=most)

    def start(self, state: Array) -> None:
        state[0], self.last_cost = self.rate, cell(math.inf)


@dataclass
class Quickprop(Rule):
    name = "quickprop"
    remembers, coasts = ("change", "gradient"), True
    max_growth: float


@dataclass
class Manhattan(Rule):
    name = "manhattan"
    tolerance: float  # the largest gradient that counts as zero
