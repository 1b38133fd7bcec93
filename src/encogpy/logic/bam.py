"""Bidirectional associative memory (Kosko, 1988): pairs of patterns that recall each other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from encogpy import checks
from encogpy.backends import selection
from encogpy.backends.plan import Array
from encogpy.backends.relaxation import blocks
from encogpy.graph.synapses import WeightedSynapse
from encogpy.logic.memory import (
    MAX_CYCLES,
    TAG_F1,
    TAG_F2,
    MemoryLogic,
    present,
    require_settled,
    store,
    thresholds_of,
)

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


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
        return self._synapse(TAG_F1, TAG_F2), self._synapse(TAG_F2, TAG_F1)

    def add_pattern(self, f1: ArrayLike, f2: ArrayLike) -> None:
        """Store one pair of rows, or each of many."""
        if f1 is None or f2 is None:
            raise TypeError("a pair needs a pattern for both f1 and f2, got None")
        left, right = (2.0 * np.atleast_2d(on) - 1 for on in self._read_pair(f1, f2))
        forward, back = (synapse.parameters()[0] for synapse in self.synapses)
        weights, mirrored = present(forward), present(back)
        if not np.allclose(weights, mirrored.T):
            raise ValueError(
                "learning needs the weights from F2 to F1 to be the transpose of those from F1 to "
                "F2, which reset() and new neurons do not give; logic.clear() sets both to zero"
            )
        change, frozen = left.T @ right, forward.frozen | back.frozen.T
        store(forward, weights + change, frozen)
        store(back, mirrored + change.T, frozen.T)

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
        max_cycles = checks.whole_number(max_cycles, "max_cycles")
        given = self._read_pair(f1, f2)
        sides, synapses = [np.atleast_2d(on) for on in given], self.synapses
        prepare = selection.active.hopfield.Couplings
        couplings = [prepare(each.weights, thresholds_of(each.to_layer)) for each in synapses]
        count = len(sides[0])
        cycles, stable = np.zeros(count, np.int64), np.zeros(count, bool)
        for block in blocks(count, synapses[0].weight_count):
            rows = np.arange(*block.indices(count))
            for cycle in range(1, max_cycles + 1):
                cycles[rows], stable[rows] = cycle, True
                for source in (1, 0) if f1 is None else (0, 1):
                    before = sides[1 - source][rows]
                    after = couplings[source].signs(sides[source][rows]) + before > 0
                    sides[1 - source][rows] = after
                    stable[rows] &= (after == before).all(axis=1)
                if not (rows := rows[~stable[rows]]).size:
                    break
        left, right = map(self._values, given)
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
