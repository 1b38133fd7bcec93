"""Hopfield networks: stored patterns are the low points of an energy, and recall runs downhill."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends.relaxation import Recall, settle
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.logic.memory import MAX_CYCLES, require_settled, thresholds_of
from encogpy.logic.thermal import ThermalLogic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

RULES = ("hebbian", "storkey", "pseudo-inverse")
UPDATES = ("sequential", "simultaneous")


class HopfieldLogic(ThermalLogic):
    """States are -1 and 1. A neuron turns on if its field is positive, and off otherwise.

    Two properties are optional: RULE is "hebbian" (the default), "storkey" or "pseudo-inverse",
    and UPDATE is "sequential" (the default) or "simultaneous".

    Attributes
    ----------
    basis
        Orthonormal rows that span what the pseudo-inverse rule has stored.
    """

    PROPERTY_RULE = "RULE"
    PROPERTY_UPDATE = "UPDATE"

    def __init__(self) -> None:
        super().__init__()
        self.basis: Array = np.zeros((0, 0))
        self._moving = False

    def add_pattern(self, pattern: ArrayLike) -> None:
        """Store one row of -1 and 1, or of booleans; or each of many rows."""
        count = self.neuron_count
        patterns = 2.0 * self.read_states(pattern, "pattern", count).reshape(-1, count) - 1
        rule = self._setting(self.PROPERTY_RULE, RULES)
        weights, basis = self.weights_to_learn_on(), self.basis
        diagonal = weights.diagonal().copy()
        np.fill_diagonal(weights, 0)
        if rule == "hebbian":
            weights += np.dot(patterns.T, patterns.copy())  # numpy's other ways are slower
        elif rule == "storkey":
            _add_storkey(weights, patterns)
        else:
            basis = _extended(self._basis_of(weights), patterns)
            weights = basis.T @ basis
        np.fill_diagonal(weights, diagonal)
        self.keep_weights(weights)
        self.basis = basis

    def _basis_of(self, weights: Array) -> Array:
        """`basis`, if the weights are still its projection."""
        count, frozen = len(weights), self.synapse.frozen
        learned = ~(frozen | frozen.T | np.eye(count, dtype=bool))
        basis = self.basis if self.basis.shape[1] == count else np.zeros((0, count))
        if np.abs(basis.T @ basis - weights).max(where=learned, initial=0) < 1e-6:
            return basis
        if weights[learned].any():
            raise ValueError(
                "the pseudo-inverse rule can add only to weights that it made; "
                "call logic.clear() and add all the patterns again"
            )
        return basis[:0]

    def clear(self) -> None:
        super().clear()
        self.basis = np.zeros((0, 0))

    def clear_context(self) -> None:
        super().clear_context()
        self._moving = False

    def run(self) -> None:
        """Update each neuron of the current state once."""
        self.run_until_stable(1)

    def run_until_stable(self, max_cycles: int = MAX_CYCLES) -> int:
        """Run until a cycle changes nothing. Returns the number of cycles, counting that one."""
        on, cycles, stable = self._relax(self._current(), max_cycles)
        self.on, self._moving = on[0], not stable[0]
        return int(cycles[0])

    @property
    def is_stable(self) -> bool:
        """False if the last cycle changed the current state, or if the next would."""
        return not self._moving and bool(self._relax(self._current(), 1).stable[0])

    def recall(self, probes: ArrayLike, max_cycles: int = MAX_CYCLES) -> Recall:
        """Run one probe, or each of many, until it is stable. The current state stays as it is."""
        on = self.read_states(probes, "probes", self.neuron_count)
        ended, cycles, stable = self._relax(on if on.ndim == 2 else on[None], max_cycles)
        if on.ndim == 1:
            return Recall(self._values(ended[0]), int(cycles[0]), bool(stable[0]))
        return Recall(self._values(ended), cycles, stable)

    def compute(self, inputs: ArrayLike) -> Array:
        """The stable state of each row. Raises if one has not found any."""
        states, _, stable = self.recall(inputs)
        require_settled(np.asarray(stable))
        return states

    def _relax(self, on: Array, max_cycles: int) -> Recall:
        simultaneous = self._setting(self.PROPERTY_UPDATE, UPDATES) == "simultaneous"
        synapse = self.synapse
        thresholds = thresholds_of(synapse.to_layer)
        return settle(synapse.weights, thresholds, on, max_cycles, simultaneous)

    def _energy(self, values: Array, weights: Array) -> Array:
        pairs = ((values @ weights) * values).sum(axis=-1) - weights.trace()
        return -pairs / 2 - values @ self.thresholds

    def _setting(self, name: str, options: tuple[str, ...]) -> str:
        value: Any = self.structure.properties.get(name, options[0])
        return value if value in options else checks.one_of(value, f"the property {name}", *options)


def _add_storkey(weights: Array, patterns: Array) -> None:
    """Storkey (1997): Hebb's rule, less what the other neurons' fields already explain."""
    count = len(weights)
    for pattern in patterns:
        # The paper's h_ij is the field at i without j's part, which leaves 2 w_ij to add back.
        half = (pattern / 2 - weights @ pattern) / count
        weights *= 1 + 2 / count
        weights += np.stack([pattern, half], axis=1) @ np.stack([half, pattern])
        np.fill_diagonal(weights, 0)


def _extended(basis: Array, patterns: Array) -> Array:
    """Gram-Schmidt, twice over for accuracy. A pattern that is already spanned adds nothing."""
    rank, count = basis.shape
    basis = np.vstack([basis, np.zeros((min(len(patterns), count - rank), count))])
    for pattern in patterns:
        rest = pattern - basis[:rank] @ pattern @ basis[:rank]
        rest -= basis[:rank] @ rest @ basis[:rank]
        if (length := np.linalg.norm(rest)) > 1e-8:
            basis[rank] = rest / length
            rank += 1
    return basis[:rank]
