"""A genetic algorithm over the weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.training.evolution.base import Cost, ScoreTrainer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class GeneticAlgorithm(ScoreTrainer):
    """Each epoch breeds a generation, and keeps the best tenth of the last one.

    Parents win tournaments of three. A child takes a run of weights from its second parent, and
    then each of its weights, with the probability `mutation_rate`, gets normal noise whose
    deviation is between a thousandth of `step` and `step`.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike | None = None,
        ideals: ArrayLike | None = None,
        *,
        population: int = 100,
        mutation_rate: float = 0.2,
        step: float = 2.0,
        **options: Any,
    ) -> None:
        self._size = checks.whole_number(population, "population", least=2)
        self._mutation_rate = checks.number(mutation_rate, "mutation_rate", least=0, most=1)
        self._step = checks.number(step, "step", above=0)
        super().__init__(network, inputs, ideals, **options)
        checks.whole_number(self._size * network.weights.size, "population times weights", 0, 2**27)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._population: Array = np.empty((0, 0))
        self._costs: Array = np.empty(0)

    def _explore(self, cost_of: Cost, best: Array, cost: float) -> None:
        if len(self._population):
            ranking = np.argsort(self._costs, kind="stable")
            elite = ranking[: max(1, self._size // 10)]
            generation, elite_costs = self._breed(ranking, elite), self._costs[elite]
        else:  # the first generation is the starting weights and noisy copies of them
            generation, elite_costs = np.tile(best, (self._size, 1)), np.array([cost])
            for child in generation[:-1]:
                child += self._rng.normal(0, self._step / 2, len(best))
        child_costs = [cost_of(child) for child in generation[: -len(elite_costs)]]
        self._population, self._costs = generation, np.concatenate([child_costs, elite_costs])

    def _breed(self, ranking: Array, elite: Array) -> Array:
        """The next generation: the children, and then the elite, unchanged."""
        rng, length, count = self._rng, self._population.shape[1], self._size - len(elite)
        # The lowest of three random ranks wins a tournament.
        first, second = ranking[rng.integers(self._size, size=(3, 2, count)).min(axis=0)]
        starts, ends = np.sort(rng.integers(length + 1, size=(2, count)), axis=0).tolist()
        generation = self._population[np.concatenate([first, elite])]
        children = generation[:count]
        for child, parent, start, end in zip(children, second, starts, ends, strict=True):
            child[start:end] = self._population[parent, start:end]  # two-point crossover
        mutated = np.flatnonzero(rng.random(children.size, np.float32) < self._mutation_rate)
        deviations = self._step * 1000 ** -rng.random(count)
        noise = deviations[mutated // length] * rng.standard_normal(len(mutated))
        children.reshape(-1)[mutated] += noise
        return generation
