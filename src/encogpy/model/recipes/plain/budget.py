"""The shapes of network that a budget of weights allows. Thresholds count as weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from encogpy.base import checks
from encogpy.base.wording import counted, option

_MOST_UNITS = 128  # as without a budget


@dataclass(frozen=True)
class Budget:
    """The most weights for a network with so many outputs."""

    weights: int
    outputs: int

    def cost(self, inputs: int, hidden: Sequence[int]) -> int:
        sizes = inputs, *hidden, self.outputs
        return sum((before + 1) * after for before, after in pairwise(sizes))

    def most_inputs(self, hidden: Sequence[int]) -> int:
        """That fit before those layers; 0 or less if none do."""
        return (self.weights - self.cost(0, hidden)) // (*hidden, self.outputs)[0]

    def widest(self, inputs: int, depth: int) -> tuple[int, ...] | None:
        """The largest hidden layers that fit, each half as wide as the one before it."""
        for units in range(_MOST_UNITS // depth, depth - 1, -1):
            hidden = tuple(-(-units // 2**layer) for layer in range(depth))
            if self.cost(inputs, hidden) <= self.weights:
                return hidden
        return None

    def check(self, inputs: int, hidden: Sequence[int]) -> None:
        """Refuse layers of the user's choice that pass the budget."""
        sizes = [checks.whole_number(size, "a hidden size") for size in hidden]
        if (cost := self.cost(inputs, sizes)) > self.weights:
            raise ValueError(
                f"a {'-'.join(map(str, [inputs, *sizes, self.outputs]))} network has {cost:,} "
                f"weights, which is past {option('max_weights', self.weights)}: leave out "
                f"{option('hidden')} for the best network that fits"
            )

    def check_any_fits(self) -> None:
        if (least := self.cost(1, ())) > self.weights:
            raise ValueError(
                f"no network fits in {option('max_weights', self.weights)}: one input and "
                f"{counted(self.outputs, 'output')} take {least:,} weights"
            )
