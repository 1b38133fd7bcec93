"""Scaled conjugate gradient."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.training.supervised.gradient import Point, SearchTrainer, dot

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class ScaledConjugateGradient(SearchTrainer):
    """Conjugate directions, with a damped estimate of the curvature in place of a line search.

    Møller (1993). `sigma` is the length of the step that measures the curvature, and `damping`
    is the first value of his lambda. A rejected step counts as an epoch.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        *,
        sigma: float | None = None,
        damping: float = 5e-7,
        **options: Any,
    ) -> None:
        super().__init__(network, inputs, ideals, **options)
        default = 5e-5 if network.dtype == np.float64 else 5e-3  # well above the weights' rounding
        self._sigma = default if sigma is None else checks.number(sigma, "sigma", above=0)
        self._first_damping = checks.number(damping, "damping", above=0)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._damping, self._steps = self._first_damping, 0
        self._direction: Array | None = None
        self._bend: float | None = None  # the second derivative along the direction

    def _search(self, here: Point) -> Point | None:
        direction = -here.slope if self._direction is None else self._direction
        square, descent = dot(direction, direction), -dot(direction, here.slope)
        if not (0 < square < math.inf and descent * descent and self._damping < 1e30):
            return None
        if self._bend is None:
            length = self._sigma / math.sqrt(square)
            nearby = self._probe(here.weights + length * direction)
            self._bend = dot(direction, nearby.slope - here.slope) / length
        curvature = self._bend + self._damping * square
        if curvature <= 0:
            self._damping = 2 * (self._damping - curvature / square)
            curvature = self._bend + self._damping * square
        if not 0 < curvature < math.inf:
            return None
        there = self._probe(here.weights + descent / curvature * direction)
        agreement = max(-1e3, 2 * curvature * (here.cost - there.cost) / (descent * descent))
        if agreement >= 0:
            restart = self._steps % np.count_nonzero(~self.network.frozen) == 0
            kept = 0 if restart else dot(there.slope, there.slope - here.slope) / descent
            direction, self._bend = kept * direction - there.slope, None
        if agreement >= 0.75:
            self._damping = max(self._damping / 4, 1e-30)
        elif agreement < 0.25:
            self._damping += curvature * (1 - agreement) / (dot(direction, direction) or square)
        self._direction = direction
        self._steps += 1
        return there if agreement >= 0 else here
