"""Boltzmann machines: Hopfield networks whose updates are random, at a temperature."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from encogpy.backends import selection
from encogpy.backends.relaxation import blocks
from encogpy.base import checks, chunks
from encogpy.base.arrays import Array
from encogpy.logic.thermal import ThermalLogic

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

MAX_ENUMERATED = 20


class BoltzmannLogic(ThermalLogic):
    """States are 0 and 1. A neuron turns on with probability sigmoid(field / temperature).

    Its field is `state @ weights - threshold`: this logic alone subtracts thresholds. It needs the
    properties TEMPERATURE, RCYCLE and ACYCLE.

    Attributes
    ----------
    rng
        What `run` and `establish_equilibrium` draw from.
    """

    OFF = 0
    PROPERTY_TEMPERATURE = "TEMPERATURE"
    PROPERTY_RUN_CYCLES = "RCYCLE"
    PROPERTY_ANNEAL_CYCLES = "ACYCLE"

    def __init__(self, seed: int | Generator | None = None) -> None:
        super().__init__()
        self.rng = np.random.default_rng(checks.generator(seed).integers(2**63))

    @property
    def temperature(self) -> float:
        """At zero a neuron follows the sign of its field, and a tie is an even chance."""
        return self._property(self.PROPERTY_TEMPERATURE, least=0)

    @temperature.setter
    def temperature(self, temperature: float) -> None:
        checked = checks.number(temperature, "temperature", least=0)
        self.structure.properties[self.PROPERTY_TEMPERATURE] = checked

    def decrease_temperature(self, factor: float) -> None:
        """Multiply the temperature by `factor`, such as 0.99."""
        self.temperature *= checks.number(factor, "factor", above=0, most=1)

    def run(self) -> None:
        """Update each neuron of the current state once, in index order."""
        on = self._current()
        self.advance(on, 1, self.rng, in_order=True)
        self.on = on[0]

    def establish_equilibrium(self) -> None:
        """Run for RCYCLE cycles, and then set each neuron as it mostly is during ACYCLE more.

        A cycle here is as many updates of random neurons as there are neurons.
        """
        self.on = self._equilibrium(self._current(), self.rng)[0]

    def compute(self, inputs: ArrayLike) -> Array:
        """The equilibrium that each row leads to. Asking again gives the same answer."""
        on = self.read_states(inputs, "inputs", self.neuron_count)
        ended = self._equilibrium(np.atleast_2d(on), copy.deepcopy(self.rng))
        return self._values(ended.reshape(on.shape))

    def _equilibrium(self, on: Array, rng: Generator) -> Array:
        settling = self._cycles(self.PROPERTY_RUN_CYCLES)
        watching = self._cycles(self.PROPERTY_ANNEAL_CYCLES)
        tallies = np.zeros(on.shape, np.int64)
        self.advance(on, settling, rng)
        self.advance(on, watching, rng, tallies=tallies)
        return np.where(tallies == 0, on, tallies > 0)

    def sample(
        self,
        count: int,
        *,
        given: Mapping[int, int | bool] | None = None,
        cycles: int | None = None,
        seed: int | Generator | None = None,
    ) -> Array:
        """`count` independent states, each run for `cycles` (RCYCLE) from a random start.

        `given` holds some neurons fixed: {0: 1, 3: 0} samples the rest with neuron 0 on and 3 off.
        """
        count, width = checks.whole_number(count, "count", least=0), self.neuron_count
        if cycles is None:
            cycles = self._cycles(self.PROPERTY_RUN_CYCLES)
        cycles = checks.whole_number(cycles, "cycles")
        if not isinstance(given, Mapping | None):
            raise TypeError(f"given must map neurons to states, like {{0: 1}}, got {given!r:.60}")
        given = given or {}
        fixed = [checks.whole_number(j, "a given neuron", least=0, most=width - 1) for j in given]
        values = self.read_states(list(given.values()), "given", len(fixed))
        rng = checks.generator(seed)
        on = rng.integers(2, size=(count, width), dtype=bool)
        on[:, fixed] = values
        self.advance(on, cycles, rng, free=np.delete(np.arange(width), fixed))
        return self._values(on)

    def anneal(
        self,
        count: int,
        temperatures: ArrayLike,
        *,
        cycles: int = 10,
        seed: int | Generator | None = None,
    ) -> Array:
        """Cool `count` random states, for `cycles` at each temperature. Lowest energy comes first.

        One cooling often freezes short of the lowest energy; the best of many seldom does.
        """
        count, cycles = checks.whole_number(count, "count"), checks.whole_number(cycles, "cycles")
        schedule = checks.numbers(temperatures, "temperatures")
        if schedule.ndim != 1 or not schedule.size:
            raise ValueError(f"temperatures must be a list of numbers, got shape {schedule.shape}")
        steps = [checks.number(each, "each temperature", least=0) for each in schedule]
        rng = checks.generator(seed)
        on = rng.integers(2, size=(count, self.neuron_count), dtype=bool)
        for temperature in steps:
            self.advance(on, cycles, rng, temperature=temperature)
        return self._values(on[np.argsort(self.calculate_energy(on), kind="stable")])

    def distribution(self) -> tuple[Array, Array]:
        """Every state, counting up in binary, and its exact probability exp(-energy / T) / Z."""
        count = self.neuron_count
        checks.whole_number(count, "the number of neurons to enumerate", most=MAX_ENUMERATED)
        weights = self.synapse.weights
        if weights.diagonal().any() or not np.allclose(weights, weights.T):
            raise ValueError("the distribution needs symmetric weights with a zero diagonal")
        on = np.indices((2,) * count, np.int8).reshape(count, -1).T.astype(bool)
        energies = self.calculate_energy(on)
        above = energies - energies.min()
        with np.errstate(over="ignore", under="ignore"):
            odds = np.exp(-above / self.temperature) if self.temperature else 1.0 * (above == 0)
        return self._values(on), odds / odds.sum()

    def advance(
        self,
        on: Array,
        cycles: int,
        rng: Generator,
        *,
        temperature: float | None = None,
        free: Array | None = None,
        in_order: bool = False,
        tallies: Array | None = None,
    ) -> None:
        """Run each row of booleans in place, as a chain of its own. Only `free` neurons change."""
        count = self.neuron_count
        free = np.arange(count) if free is None else free
        temperature = self.temperature if temperature is None else temperature
        sampler = selection.active.boltzmann.Sampler(
            self.synapse.weights, self.thresholds, temperature, free, in_order
        )
        keys = rng.integers(2**64, size=len(on), dtype=np.uint64)
        # A flip adds a row of doubles: four times the work of a Hopfield network's shorts.
        updates, work = cycles * len(free), 4 * (count + 100)
        for rows in blocks(len(on), work * count):
            burst = min(chunks.rows_within(chunks.RECALL_WORK, work * len(keys[rows])), 2**22)
            tally = None if tallies is None else tallies[rows]
            for first in range(0, updates, burst):
                sampler.advance(on[rows], keys[rows], first, min(burst, updates - first), tally)

    def _cycles(self, name: str) -> int:
        cycles = self._property(name, least=0)
        if not cycles.is_integer():
            raise ValueError(f"the property {name} must be a whole number, got {cycles}")
        return int(cycles)

    def _energy(self, values: Array, weights: Array) -> Array:
        return values @ self.thresholds - ((values @ weights) * values).sum(axis=-1) / 2
