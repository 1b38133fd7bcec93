"""Adaptive resonance (Carpenter and Grossberg, 1987): binary rows sorted into categories."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy import checks
from encogpy.backends.plan import Array
from encogpy.logic.memory import TAG_F1, TAG_F2, MemoryLogic

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

NO_WINNER = -1

_BLOCK = 2**18  # scores held at a time


@dataclass
class _Categories:
    """A working copy of the weights, with a row for each category."""

    templates: Array  # all ones for a free category, which therefore matches anything
    bottom_up: Array
    used: Array
    vigilance: float
    rounding: float  # scores that differ by less than this share are tied

    def choose(self, rows: Array, allowed: Array | bool = True) -> Array:
        """For each row, the category of highest score among those that pass the vigilance test."""
        shared = rows @ self.templates.T
        # Without a common input, learning would erase the category, whatever the vigilance.
        passes = (shared / rows.sum(axis=1, keepdims=True) >= self.vigilance) & (shared > 0)
        scores = np.where(passes & allowed, rows @ self.bottom_up.T, -np.inf)
        best = scores.max(axis=1, keepdims=True)
        first = (scores >= best - self.rounding * np.abs(best)).argmax(axis=1)
        return np.where(best[:, 0] > -np.inf, first, NO_WINNER)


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
        return self._synapse(TAG_F1, TAG_F2).weights.T

    @property
    def bottom_up(self) -> Array:
        """A live view with a row for each category, which scores the inputs."""
        return self._synapse(TAG_F2, TAG_F1).weights

    @property
    def used(self) -> Array:
        """True for each category that has learned something."""
        on = self.top_down == 1
        return (on | (self.top_down == 0)).all(axis=1) & on.any(axis=1)

    @property
    def is_full(self) -> bool:
        """Whether no category is free, so that `learn` may find no place for a row."""
        return bool(self.used.all())

    def learn(self, rows: ArrayLike) -> Any:
        """Learn one row, or many in order, and return the category of each.

        A row that fits no category of a full network gets `NO_WINNER` (-1) and changes nothing.
        """
        on, categories = self._read(rows), self._categories()
        if self._synapse(TAG_F1, TAG_F2).frozen.any() or self._synapse(TAG_F2, TAG_F1).frozen.any():
            raise ValueError("an ART1 network cannot learn with frozen weights")
        gain = self._property(self.PROPERTY_L)
        winners = np.empty(len(np.atleast_2d(on)), np.int64)
        for index, row in enumerate(np.atleast_2d(on)):
            winners[index] = winner = categories.choose(row[None].astype(np.float64))[0]
            if winner != NO_WINNER:
                template = categories.templates[winner]
                template *= row
                categories.bottom_up[winner] = template * gain / (gain - 1 + template.sum())
                categories.used[winner] = True
        free_top_down, _, _ = self._start()
        self.top_down[:] = np.where(categories.used[:, None], categories.templates, free_top_down)
        self.bottom_up[:] = categories.bottom_up
        return winners if on.ndim == 2 else int(winners[0])

    def winner(self, rows: ArrayLike) -> Any:
        """The category in use that one row, or each of many, belongs to; or `NO_WINNER` (-1)."""
        on, categories = self._read(rows), self._categories()
        table = np.atleast_2d(on)
        winners = np.empty(len(table), np.int64)
        step = max(16, _BLOCK // max(categories.templates.shape))
        for start in range(0, len(table), step):
            block = slice(start, start + step)
            winners[block] = categories.choose(table[block].astype(np.float64), categories.used)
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
        # Encog takes 0.1 off, which leaves nothing from 28 inputs on.
        return top_down, most - 0.1 if most > 0.1001 else most / 2, most

    def _categories(self) -> _Categories:
        _, start, most = self._start()
        bottom_up = checks.finite(self.bottom_up, "bottom_up", np.float64).copy()
        top_down, used = checks.finite(self.top_down, "top_down", np.float64), self.used
        # Random, zero or negative weights would misplace the free categories in the search.
        free = bottom_up[~used]
        if free.size and not 0 < free.min() == free.max() <= most:
            bottom_up[~used] = start
        templates = np.ascontiguousarray(np.where(used[:, None], top_down, 1.0))
        # Encog's files hold ten decimals.
        rounding = max(1e-8, 2 * float(np.finfo(self.structure.dtype).eps))
        return _Categories(templates, bottom_up, used, self.vigilance, rounding)
