"""What Hopfield networks and Boltzmann machines share: a state, on a layer joined to itself."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.graph.structure import TAG_INPUT, TAG_OUTPUT
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.memory import MemoryLogic, are_mirrored, present, store, thresholds_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class ThermalLogic(MemoryLogic):
    """Runs the layer tagged INPUT, whose only incoming synapse must be a weighted one from itself.

    Attributes
    ----------
    on
        The current state, as booleans. Neurons past its end are off.
    """

    def __init__(self) -> None:
        self.on: Array = np.zeros(0, bool)

    @property
    def synapse(self) -> WeightedSynapse:
        synapse = self.structure.sole_synapse(TAG_INPUT, TAG_INPUT)
        if self.structure.tags.get(TAG_OUTPUT, synapse.to_layer) is not synapse.to_layer:
            raise ValueError(f"{type(self).__name__} needs INPUT and OUTPUT to tag the same layer")
        return synapse

    @property
    def neuron_count(self) -> int:
        return self.synapse.to_neuron_count

    @property
    def thresholds(self) -> Array:
        """A copy of the thresholds in force. Set them on the layer."""
        return _read_only(thresholds_of(self.synapse.to_layer))

    @property
    def current_state(self) -> Array:
        """What the step-by-step methods work on; all off at first. Assign a whole row to it."""
        return _read_only(self._values(self._current()[0]))

    @current_state.setter
    def current_state(self, state: ArrayLike) -> None:
        on = self.read_states(state, "current_state", self.neuron_count)
        if on.ndim != 1:
            raise ValueError(f"current_state must be one row, got shape {on.shape}")
        self.clear_context()
        self.on = on

    def _current(self) -> Array:
        """A copy of the state, as a table of one row."""
        state = np.zeros((1, self.neuron_count), bool)
        state[0, : len(self.on)] = self.on[: state.size]
        return state

    def clear_context(self) -> None:
        """Turn every neuron off."""
        self.on = np.zeros(0, bool)

    def clear(self) -> None:
        """Forget everything: set the weights and thresholds to zero, except where frozen."""
        synapse = self.synapse
        for parameter in (*synapse.parameters(), *synapse.to_layer.parameters()):
            store(parameter, 0)

    def calculate_energy(self, states: ArrayLike | None = None) -> Any:
        """The energy of the current state, of another row, or of each of many rows."""
        count = self.neuron_count
        on = self._current()[0] if states is None else self.read_states(states, "states", count)
        weights = checks.finite(self.synapse.weights, "weights", np.float64)
        energy = self._energy(self._values(on).astype(np.float64), weights) + 0.0  # never -0.0
        return energy if on.ndim == 2 else float(energy)

    @abstractmethod
    def _energy(self, values: Array, weights: Array) -> Array: ...

    def weights_to_learn_on(self) -> Array:
        """A float64 copy of the weights. Every learning rule needs them to be symmetric."""
        weights = checks.finite(present(self.synapse.parameters()[0]), "weights", np.float64)
        if not are_mirrored(weights, weights):
            raise ValueError(
                "learning needs symmetric weights, which reset() and new neurons do not give; "
                "logic.clear() sets them to zero"
            )
        return weights

    def keep_weights(self, weights: Array) -> None:
        """Write learned weights. One that is frozen holds its mirror image too."""
        synapse = self.synapse
        frozen = synapse.frozen | synapse.frozen.T if synapse.frozen.any() else None
        weights = checks.finite(weights, "weights", self.structure.dtype)
        store(synapse.parameters()[0], weights, frozen)


def _read_only(array: Array) -> Array:
    # A write to this copy would not reach the network, so make it an error.
    array.flags.writeable = False
    return array
