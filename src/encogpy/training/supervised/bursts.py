"""Many epochs of a rule in one call of the kernel.

The kernel keeps no weights but the latest, and knows only some of the reasons to stop. Its epochs
are deterministic, so in the rare case that an earlier one is wanted, they are simply run again.
"""

from __future__ import annotations

import copy
from collections.abc import Callable

import numpy as np

from encogpy.base.arrays import Array
from encogpy.training.sources.base import Descent
from encogpy.training.stopping import Burst


class KernelBurst(Burst):
    """Runs `descend(descent)`, and remembers all that it takes to do so again."""

    def __init__(self, descend: Callable[[Descent], Array], descent: Descent) -> None:
        self._descend, self._descent = descend, descent
        optimizer, rng = descent.optimizer, descent.rng
        self._state = [each.tobytes() for each in _state_of(descent)]
        self._rng_state = rng and rng.bit_generator.state
        self._rate, self._decay = optimizer.rule.rate, optimizer.decay
        self._frozen = descent.objective.frozen.tobytes()
        self.errors = descend(descent)

    def weights_after(self, epochs: int) -> Array:
        # Training has moved on: it must not be disturbed, and its settings may have changed.
        spare = copy.deepcopy(self._descent)
        spare.optimizer.rule.rate, spare.optimizer.decay = self._rate, self._decay
        spare.objective.frozen[:] = np.frombuffer(self._frozen, bool)
        self._repeat(spare, epochs)
        return _state_of(spare)[0]

    def shorten(self, epochs: int) -> None:
        self.errors = self._repeat(self._descent, epochs)

    def _repeat(self, descent: Descent, epochs: int) -> Array:
        """Put the descent back to the start of the burst, and run that many epochs."""
        for present, saved in zip(_state_of(descent), self._state, strict=True):
            present[:] = np.frombuffer(saved, present.dtype)
        if descent.rng and self._rng_state:
            descent.rng.bit_generator.state = self._rng_state
        return self._descend(descent._replace(epochs=epochs))


def _state_of(descent: Descent) -> list[Array]:
    """Every array that a step changes. The first is the network's weights."""
    optimizer, average = descent.optimizer, descent.optimizer.average
    averaged = () if average is None else (average.weights, average.mass)
    cells = [each for each in vars(optimizer.rule).values() if type(each) is np.ndarray]
    return [*averaged, descent.weights, optimizer.state, optimizer.steps, *cells]
