"""Bidirectional associative memory (Kosko, 1988): pairs of patterns that recall each other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from encogpy.backends.relaxation import exchange
from encogpy.base.arrays import Array
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.memory import (
    MAX_CYCLES,
    TAG_F1,
    TAG_F2,
    MemoryLogic,
    are_mirrored,
    present,
    require_settled,
    store,
    thresholds_of,
)
from encogpy.migrations import stored

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@stored
class PairRecall(NamedTuple):
    """Where each pair ended, after how many cycles, and whether the last one changed nothing."""

    f1: Array
    f2: Array
    cycles: Any
    stable: Any


class BAMLogic(MemoryLogic):
    """Runs the layers tagged F1 and F2, which feed each other. States are -1 and 1."""

    TAG_F1 = TAG_F1
    TAG_F2 = TAG_F2

    @property
    def synapses(self) -> tuple[WeightedSynapse, WeightedSynapse]:
        """From F1 to F2, and back."""
        return self.structure.sole_synapse(TAG_F1, TAG_F2), self.structure.sole_synapse(
            TAG_F2, TAG_F1
        )

    def add_pattern(self, f1: ArrayLike, f2: ArrayLike) -> None:
        """Store one pair of rows, or each of many."""
        if f1 is None or f2 is None:
            raise TypeError("a pair needs a pattern for both f1 and f2, got None")
        left, right = (2.0 * np.atleast_2d(on) - 1 for on in self._read_pair(f1, f2))
        forward, back = (synapse.parameters()[0] for synapse in self.synapses)
        weights, mirrored = present(forward), present(back)
        if not are_mirrored(weights, mirrored):
            raise ValueError(
                "learning needs the weights from F2 to F1 to be the transpose of those from F1 to "
                "F2, which reset() and new neurons do not give; logic.clear() sets both to zero"
            )
        frozen = forward.frozen | back.frozen.T if back.frozen.any() else forward.frozen
        store(forward, weights + np.dot(left.T, right), frozen)
        store(back, mirrored + np.dot(right.T, left), frozen.T)

    def clear(self) -> None:
        """Forget everything: set the weights and thresholds to zero, except where frozen."""
        for synapse in self.synapses:
            for parameter in (*synapse.parameters(), *synapse.to_layer.parameters()):
                store(parameter, 0)

    def recall(
        self, f1: ArrayLike | None = None, f2: ArrayLike | None = None, max_cycles: int = MAX_CYCLES
    ) -> PairRecall:
        """Pass signals back and forth until neither side changes, for one row or each of many.

        A side that is not given starts at -1 and is updated first; with both given, F2 is. A neuron
        whose field is zero keeps its value.
        """
        sides = self._read_pair(f1, f2)
        links = [(each.weights, thresholds_of(each.to_layer)) for each in self.synapses]
        way = -1 if f1 is None else 1
        first, second = sides[::way]
        on = np.ascontiguousarray(np.atleast_2d(np.concatenate([first, second], axis=-1)))
        ended, cycles, stable = exchange(links[::way][0], links[::way][1], on, max_cycles)
        ended, count = ended[0] if first.ndim == 1 else ended, first.shape[-1]
        left, right = map(self._values, (ended[..., :count], ended[..., count:])[::way])
        if left.ndim == 1:
            return PairRecall(left, right, int(cycles[0]), bool(stable[0]))
        return PairRecall(left, right, cycles, stable)

    def compute(self, inputs: ArrayLike) -> Array:
        """The stable F2 state for each row of F1 states. Raises if one has not found any."""
        result = self.recall(inputs)
        require_settled(np.asarray(result.stable))
        return result.f2

    def _read_pair(self, f1: ArrayLike | None, f2: ArrayLike | None) -> list[Array]:
        """Both sides as booleans; one that is None is all off."""
        counts = self.synapses[0].weights.shape
        sides = {
            side: self.read_states(values, f"f{side + 1}", counts[side])
            for side, values in enumerate([f1, f2])
            if values is not None
        }
        if not sides:
            raise ValueError("give a pattern for f1, for f2 or for both")
        rows, *others = {on.shape[:-1] for on in sides.values()}
        if others:
            shapes = " and ".join(str(on.shape) for on in sides.values())
            raise ValueError(f"f1 and f2 must have a row for each pair, got shapes {shapes}")
        return [sides.get(side, np.zeros((*rows, counts[side]), bool)) for side in (0, 1)]
