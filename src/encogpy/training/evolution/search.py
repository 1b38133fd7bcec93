"""Searches that need only a score: simulated annealing and a genetic algorithm."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.training.supervised.base import SupervisedTrainer
from encogpy.training.trainer import Trainer
from encogpy.training.validation import fingerprint

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

Score = Callable[[BasicNetwork], float]
Cost = Callable[[Array], float]


class ScoreTrainer(SupervisedTrainer):
    """Learns from inputs and ideals, or else lowers `score(network)`, which `error` then reports.

    It needs no derivative. Between epochs the network holds the best weights found.
    """

    _can_settle = False

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike | None,
        ideals: ArrayLike | None,
        *,
        score: Score | None = None,
        seed: int | Generator | None = 0,
        **options: Any,
    ) -> None:
        if score is None and inputs is not None and ideals is not None:
            super().__init__(network, inputs, ideals, **options)
        elif callable(score) and inputs is None and ideals is None:
            if options:
                raise TypeError(f"{', '.join(options)} cannot be used with a score")
            Trainer.__init__(self, network)
        else:
            raise TypeError("give either inputs and ideals, or score=function_of_the_network")
        self._score, self._rng = score, checks.generator(seed)
        self._best: tuple[float, float, Array] | None = None  # cost, error, free weights
        self._left_at: tuple[bytes, bytes] | None = None

    def _measure(self) -> float:
        if self._score is None:
            return super()._measure()
        self.network.clear_context()
        score = checks.numbers(self._score(self.network), "the score")
        if score.size != 1:
            raise ValueError(f"the score must be one number, got shape {score.shape}")
        return float(score.item())

    def _has_diverged(self, error: float) -> bool:
        # An infinite score only rules those weights out, and the search goes on.
        return super()._has_diverged(error) if self._score is None else math.isnan(error)

    def _cost_function(self, free: Array | slice) -> Cost:
        """What tries some free weights, and keeps them, uncopied, unless they are worse."""
        weights, decay = self.network.weights, self._decay
        measure: Callable[[], float] = self._measure
        if self._score is None:
            measure = partial(self._source.evaluate, weights, self._objective)

        def cost_of(genes: Array) -> float:
            weights[free] = genes
            cost = error = measure()
            if decay is not None:
                cost += float((decay * weights * weights).sum()) / 2
            cost = math.inf if math.isnan(cost) else cost
            if self._best is None or cost <= self._best[0]:  # a tie moves on, to cross plateaus
                self._best = cost, error, genes
            return cost

        return cost_of

    def _train_epoch(self, target: float) -> float:
        structure = self.network.structure
        weights, frozen = structure.weights, structure.frozen
        free = np.flatnonzero(~frozen) if frozen.any() else slice(None)
        cost_of = self._cost_function(free)
        if self._left_at != fingerprint(structure):
            self._best = None
            self._start_afresh()
            cost_of(weights[free].astype(np.float64))
        assert self._best is not None
        try:
            self._is_stuck = bool(frozen.all())
            if not self._best[1] <= target and not self._is_stuck:
                self._explore(cost_of, self._best[2], self._best[0])
        finally:
            weights[free] = self._best[2]
            self._left_at = fingerprint(structure)
        return self._best[1]

    @abstractmethod
    def _explore(self, cost_of: Cost, best: Array, cost: float) -> None:
        """One epoch's calls of `cost_of`."""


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
        rng, walker, typical = self._rng, best, 0.0
        sizes = rng.geometric(0.4, len(self._temperatures))  # how many weights each move changes
        deviations = self._step * np.sqrt(self._temperatures).repeat(sizes)
        noise = deviations * rng.standard_normal(len(deviations))
        changes = zip(rng.integers(len(best), size=len(noise)), noise, strict=True)
        allowances = self._temperatures * rng.standard_exponential(len(sizes))
        for size, allowance in zip(sizes, map(float, allowances), strict=True):
            moved = walker.copy()
            for place, change in islice(changes, size):
                moved[place] += change
            new_cost = cost_of(moved)
            if 0 < (rise := new_cost - cost) < math.inf:
                typical = math.sqrt(typical * rise) if typical else rise
            if new_cost <= cost or rise < typical * allowance:
                walker, cost = moved, new_cost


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
        self._genes: Array = np.empty((0, 0))
        self._costs: Array = np.empty(0)

    def _explore(self, cost_of: Cost, best: Array, cost: float) -> None:
        if len(self._genes):
            ranking = np.argsort(self._costs, kind="stable")
            kept = ranking[: max(1, self._size // 10)]
            genes, known = self._breed(ranking, kept), self._costs[kept]
        else:
            genes, known = np.tile(best, (self._size, 1)), np.array([cost])
            for child in genes[:-1]:
                child += self._rng.normal(0, self._step / 2, len(best))
        costs = np.concatenate([[cost_of(child) for child in genes[: -len(known)]], known])
        self._genes, self._costs = genes, costs

    def _breed(self, ranking: Array, kept: Array) -> Array:
        """The next generation: the children, and then those that are kept."""
        rng, length, count = self._rng, self._genes.shape[1], self._size - len(kept)
        first, second = ranking[rng.integers(self._size, size=(3, 2, count)).min(axis=0)]
        starts, ends = np.sort(rng.integers(length + 1, size=(2, count)), axis=0).tolist()
        genes = self._genes[np.concatenate([first, kept])]
        children = genes[:count]
        for child, parent, start, end in zip(children, second, starts, ends, strict=True):
            child[start:end] = self._genes[parent, start:end]
        mutated = np.flatnonzero(rng.random(children.size, np.float32) < self._mutation_rate)
        deviations = self._step * 1000 ** -rng.random(count)
        noise = deviations[mutated // length] * rng.standard_normal(len(mutated))
        children.reshape(-1)[mutated] += noise
        return genes
