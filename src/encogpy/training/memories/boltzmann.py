"""The learning rule of Boltzmann machines."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks, cluster, disk
from encogpy.base.arrays import Array
from encogpy.logic.boltzmann import BoltzmannLogic
from encogpy.logic.memory import store
from encogpy.network import BasicNetwork
from encogpy.training.sources.weighting import RowShares
from encogpy.training.trainer import Trainer

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike


@dataclass
class _Chains:
    hidden: Array  # the hidden neurons of the clamped chains, as packed bits
    free: Array
    rng: Generator
    # For each free chain: the log of how much it counts, and its energy over the temperature.
    credits: Array
    levels: Array

    def reweight(self, levels: Array) -> Array:
        """The share of each free chain, now that learning has moved its energy to `levels`.

        Chains seldom cross between deep valleys, so their numbers lag behind the valleys'
        probabilities, and learning would swing. This is sequential Monte Carlo's remedy.
        """
        self.credits += self.levels - levels
        shares = np.exp(self.credits - self.credits.max())
        shares /= shares.sum()
        count = len(shares)
        if count * (shares @ shares) < 2:  # the effective sample size is over half the chains
            return shares
        marks = (np.arange(count) + self.rng.random()) / count
        self.free = self.free[np.searchsorted(shares.cumsum()[:-1], marks)]
        self.credits[:] = 0
        return np.full(count, 1 / count)


class BoltzmannLearning(Trainer):
    """Teaches a machine to produce the given rows as often as they occur.

    Each epoch raises the weight between two neurons that agree more often with the rows clamped
    than when the machine runs free (Ackley, Hinton and Sejnowski, 1985). That climbs the
    likelihood of the rows. Both sets of chains carry on from epoch to epoch.

    The error is the root mean square of that difference, over all pairs and single neurons, with
    states counted as -1 and 1. It is sampled, so it falls to about `chains ** -0.5`, not to zero.

    Parameters
    ----------
    rows
        States of the visible neurons: 0 and 1, or booleans. They are copied, but a `numpy.memmap`
        is read from its file.
    hidden
        How many neurons, at the end of the layer, the rows leave out.
    row_weights
        How much each row counts, such as its probability.
    chains, cycles
        How many chains run free, and for how many cycles in each epoch.
    """

    def __init__(
        self,
        network: BasicNetwork,
        rows: ArrayLike,
        *,
        hidden: int = 0,
        row_weights: ArrayLike | None = None,
        learning_rate: float = 0.5,
        chains: int = 1000,
        cycles: int = 2,
        seed: int | Generator | None = 0,
    ) -> None:
        super().__init__(network)
        self._logic = logic = network.logic
        if not isinstance(logic, BoltzmannLogic):
            raise ValueError(f"BoltzmannLearning cannot train a network with {logic}")
        if not logic.synapse.to_layer.has_threshold:
            raise ValueError("BoltzmannLearning needs a layer with thresholds")
        count = logic.neuron_count
        hidden = checks.whole_number(hidden, "hidden", least=0, most=count - 1)
        self.learning_rate = checks.number(learning_rate, "learning_rate", above=0)
        self._cycles = checks.whole_number(cycles, "cycles")
        chains = checks.whole_number(chains, "chains")
        visible = count - hidden
        if cluster.is_dask(rows):
            raise cluster.refuse("BoltzmannLearning", "take a sample")
        table = checks.table(rows, "rows", visible)
        if not len(table):
            raise ValueError("there are no rows to train on")
        shares = RowShares(row_weights, len(table))
        for _ in self._states(table):
            pass
        self._temperature()
        weights = logic.weights_to_learn_on()

        # A few rows are each clamped in several chains.
        self._copies = -(-chains // len(table)) if hidden else 1
        self._rows, self._shares = disk.owned(table, bool), shares
        rng = np.random.default_rng(checks.generator(seed).integers(2**63))
        bits = rng.integers(256, size=(self._copies * len(table), -(-hidden // 8)), dtype=np.uint8)
        logic.keep_weights(weights)
        free = rng.integers(2, size=(chains, count), dtype=bool)
        self._chains = _Chains(bits, free, rng, np.zeros(chains), self._levels(free))
        # With nothing hidden, the clamped phase is the same in every epoch.
        self._known = None if hidden else self._clamped_phase(self._chains)

    def _states(self, rows: Array) -> Iterator[tuple[slice, Array]]:
        """The rows as booleans, a window at a time, each with its place."""
        for place in disk.slices(len(rows), 4 * self._logic.neuron_count):  # small, for the cache
            name = f"rows[{place.start}:]" if place.start else "rows"
            yield place, self._logic.read_states(rows[place], name, rows.shape[1])

    def _clamped_phase(self, chains: _Chains) -> Array:
        """Advance the hidden neurons of each row's chains, and give their agreement."""
        count, copies = self._logic.neuron_count, self._copies
        hidden, total = np.arange(self._rows.shape[1], count), np.zeros((count, count))
        for place, on in self._states(self._rows):
            if len(hidden):
                bits = chains.hidden[copies * place.start : copies * place.stop]
                unpacked = np.unpackbits(bits, axis=1, count=len(hidden)).view(bool)
                on = np.hstack([on.repeat(copies, axis=0), unpacked])
                self._logic.advance(on, self._cycles, chains.rng, free=hidden, in_order=True)
                bits[:] = np.packbits(on[:, hidden[0] :], axis=1)
            total += _agreement(on, self._shares.of(place).repeat(copies) / copies)
        return total

    def _levels(self, on: Array) -> Array:
        return self._logic.calculate_energy(on) / self._temperature()

    def _temperature(self) -> float:
        return checks.number(self._logic.temperature, "the temperature for learning", above=0)

    def _differences(self, chains: _Chains) -> Array:
        """Advance the chains, and compare the two phases."""
        shares = chains.reweight(self._levels(chains.free))
        self._logic.advance(chains.free, self._cycles, chains.rng, in_order=True)
        chains.levels = self._levels(chains.free)
        free = _agreement(chains.free, shares)
        return (self._clamped_phase(chains) if self._known is None else self._known) - free

    def _measure(self) -> float:
        # On copies, so that looking at the error does not change what is learned.
        return _error(self._differences(copy.deepcopy(self._chains)))

    def _train_epoch(self, target: float) -> float:
        logic = self._logic
        temperature, weights = self._temperature(), logic.weights_to_learn_on()
        chains = copy.deepcopy(self._chains)
        differences = self._differences(chains)
        if (error := _error(differences)) > target:
            # Steps are taken for states of ±1, which is far better conditioned, and converted.
            # The steepest curvature grows with the number of neurons, so they shrink with it.
            steps = differences * (self.learning_rate * temperature / len(weights))
            biases = steps.diagonal().copy()
            np.fill_diagonal(steps, 0)
            logic.keep_weights(weights + 4 * steps)
            moved = (logic.synapse.weights - weights).sum(axis=0)
            thresholds = logic.thresholds - 2 * biases + moved / 2
            store(logic.synapse.to_layer.parameters()[0], thresholds)
            self._chains = chains
        return error

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_rows": disk.by_reference(self._rows)}


def _agreement(on: Array, shares: Array) -> Array:
    """The mean product of each two states of ±1, with the mean of each on the diagonal."""
    roots = np.sqrt(shares)
    scaled = (2 * on.view(np.int8) - 1) * roots[:, None]
    products = scaled.T @ scaled
    np.fill_diagonal(products, roots @ scaled)
    return products


def _error(differences: Array) -> float:
    """The root mean square over the diagonal and one triangle."""
    squares = np.square(differences)
    return math.sqrt((squares.sum() + squares.trace()) / (squares.size + len(squares)))
