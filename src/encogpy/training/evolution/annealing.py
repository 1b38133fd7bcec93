"""Simulated annealing."""

from __future__ import annotations

import math
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.training.evolution.base import Cost, ScoreTrainer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class SimulatedAnnealing(ScoreTrainer):
    """Each epoch walks from the best weights for `cycles` random moves, while it cools.

    The temperature T falls geometrically from `start_temperature` to `stop_temperature`. A move
    adds normal noise of deviation `step` * sqrt(T) to a few weights. One that is worse by d is
    taken with the probability exp(-d / (T * typical d)), so the score's units do not matter.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike | None = None,
        ideals: ArrayLike | None = None,
        *,
        start_temperature: float = 1.0,
        stop_temperature: float = 0.001,
        cycles: int = 200,
        step: float = 1.0,
        **options: Any,
    ) -> None:
        start = checks.number(start_temperature, "start_temperature", above=0)
        stop = checks.number(stop_temperature, "stop_temperature", above=0, most=start)
        cycles = checks.whole_number(cycles, "cycles", most=10**7)
        self._temperatures = np.geomspace(start, stop, cycles)
        self._step = checks.number(step, "step", above=0)
        super().__init__(network, inputs, ideals, **options)

    def _explore(self, cost_of: Cost, best: Array, cost: float) -> None:
        rng, current, typical_rise = self._rng, best, 0.0
        sizes = rng.geometric(0.4, len(self._temperatures))  # how many weights each move changes
        deviations = self._step * np.sqrt(self._temperatures).repeat(sizes)
        noise = deviations * rng.standard_normal(len(deviations))
        changes = zip(rng.integers(len(best), size=len(noise)), noise, strict=True)
        # Metropolis's test: an exponential variate exceeds x with the probability exp(-x).
        thresholds = self._temperatures * rng.standard_exponential(len(sizes))
        for size, threshold in zip(sizes, map(float, thresholds), strict=True):
            proposal = current.copy()
            for place, change in islice(changes, size):
                proposal[place] += change
            new_cost = cost_of(proposal)
            if 0 < (rise := new_cost - cost) < math.inf:
                typical_rise = math.sqrt(typical_rise * rise) if typical_rise else rise
            if new_cost <= cost or rise < typical_rise * threshold:
                current, cost = proposal, new_cost
