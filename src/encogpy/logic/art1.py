"""Adaptive resonance (Carpenter and Grossberg, 1987): binary rows sorted into categories."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends import selection
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.logic.memory import TAG_F1, TAG_F2, MemoryLogic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

NO_WINNER = -1


class ART1Logic(MemoryLogic):
    """Runs the layers tagged F1 (inputs, 0 and 1) and F2 (categories), which feed each other.

    It needs the properties A1, B1, C1, D1, L and VIGILANCE. As in Encog, the synapse from F1 to F2
    holds the top-down weights, and the one back holds the bottom-up weights. A category is in use
    if its top-down weights are a pattern of 0 and 1 with at least one 1, and otherwise free.
    """

    OFF = 0
    TAG_F1 = TAG_F1
    TAG_F2 = TAG_F2
    NO_WINNER = NO_WINNER
    PROPERTY_A1 = "A1"
    PROPERTY_B1 = "B1"
    PROPERTY_C1 = "C1"
    PROPERTY_D1 = "D1"
    PROPERTY_L = "L"
    PROPERTY_VIGILANCE = "VIGILANCE"

    @property
    def vigilance(self) -> float:
        """The share of a row's ones that a category's template must have."""
        return self._property(self.PROPERTY_VIGILANCE, least=0, most=1)

    @vigilance.setter
    def vigilance(self, vigilance: float) -> None:
        checked = checks.number(vigilance, "vigilance", least=0, most=1)
        self.structure.properties[self.PROPERTY_VIGILANCE] = checked

    @property
    def top_down(self) -> Array:
        """A live view with a row for each category: what all the rows that it learned share."""
        return self.structure.sole_synapse(TAG_F1, TAG_F2).weights.T

    @property
    def bottom_up(self) -> Array:
        """A live view with a row for each category, which scores the inputs."""
        return self.structure.sole_synapse(TAG_F2, TAG_F1).weights

    @property
    def used(self) -> Array:
        """True for each category that has learned something."""
        return self._templates()[1]

    @property
    def is_full(self) -> bool:
        """Whether no category is free, so that `learn` may find no place for a row."""
        return bool(self.used.all())

    def learn(self, rows: ArrayLike) -> Any:
        """Learn one row, or many in order, and return the category of each.

        A row that fits no category of a full network gets `NO_WINNER` (-1) and changes nothing.
        """
        on, (free_top_down, start, most) = self._read(rows), self._start()
        if (
            self.structure.sole_synapse(TAG_F1, TAG_F2).frozen.any()
            or self.structure.sole_synapse(TAG_F2, TAG_F1).frozen.any()
        ):
            raise ValueError("an ART1 network cannot learn with frozen weights")
        (templates, used), bottom_up = self._templates(), self._checked_bottom_up().copy()
        # Random, zero or negative weights would misplace the free categories in the search.
        free = bottom_up[~used]
        if free.size and not 0 < free.min() == free.max() <= most:
            bottom_up[~used] = start
        templates[~used] = True  # which matches anything
        winners = self._resonate(on, templates, bottom_up, self._property(self.PROPERTY_L))
        used[winners[winners != NO_WINNER]] = True
        self.top_down.T[:] = np.where(used, np.ascontiguousarray(templates.T), free_top_down)
        self.bottom_up[:] = bottom_up
        return winners if on.ndim == 2 else int(winners[0])

    def winner(self, rows: ArrayLike) -> Any:
        """The category in use that one row, or each of many, belongs to; or `NO_WINNER` (-1)."""
        on, _ = self._read(rows), self._start()
        templates, used = self._templates()
        templates[~used] = False  # which matches nothing
        winners = self._resonate(on, templates, self._checked_bottom_up(), 0)
        return winners if on.ndim == 2 else int(winners[0])

    def compute(self, inputs: ArrayLike) -> Array:
        """The F2 state of each row: 1 for its `winner`, and all 0 if it has none."""
        return self._values(np.equal.outer(self.winner(inputs), np.arange(len(self.bottom_up))))

    def clear(self) -> None:
        """Forget everything: make every category free."""
        top_down, bottom_up = self.top_down, self.bottom_up
        top_down[:], bottom_up[:], _ = self._start()

    def _read(self, inputs: ArrayLike) -> Array:
        on = self.read_states(inputs, "inputs", self.top_down.shape[1])
        if not (filled := on.any(axis=-1)).all():
            raise ValueError(
                f"each row of inputs needs at least one 1, but row {np.argmin(filled)} is all zero"
            )
        return on

    def _start(self) -> tuple[float, float, float]:
        """A free category's top-down and bottom-up weight, and the most that the second may be."""
        self._property(self.PROPERTY_A1, least=0)
        self._property(self.PROPERTY_C1, least=0)
        d1 = self._property(self.PROPERTY_D1, above=0)
        # Within these bounds an F1 neuron stays on only if both the input and the template are.
        b1 = self._property(self.PROPERTY_B1, least=max(1, d1), below=1 + d1)
        gain = self._property(self.PROPERTY_L, above=1)
        top_down = (b1 - 1) / d1 + 0.2
        if math.isclose(top_down, 1, rel_tol=1e-6):  # which would pass for a learned template
            top_down = 1.2
        most = gain / (gain - 1 + self.top_down.shape[1])
        # Encog subtracts 0.1, which leaves no positive weight for 28 inputs or more.
        return top_down, most - 0.1 if most > 0.1001 else most / 2, most

    def _templates(self) -> tuple[Array, Array]:
        """Where the top-down weights are 1, and which categories are in use."""
        weights = self.top_down.T
        on = weights == 1
        return on.T.copy(), (on | (weights == 0)).all(axis=0) & on.any(axis=0)

    def _checked_bottom_up(self) -> Array:
        """In float64, once all the weights are known to be finite."""
        checks.finite(self.top_down, "top_down", self.structure.dtype)
        return checks.finite(self.bottom_up, "bottom_up", np.float64)

    def _resonate(self, on: Array, templates: Array, bottom_up: Array, gain: float) -> Array:
        # Encog's files hold ten decimals.
        rounding = max(1e-8, 2 * float(np.finfo(self.structure.dtype).eps))
        return selection.active.resonance.resonate(
            np.atleast_2d(on), templates, bottom_up, self.vigilance, rounding, gain
        )
