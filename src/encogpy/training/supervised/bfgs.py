"""BFGS with the whole matrix, and a backtracking line search."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork
from encogpy.training.supervised.gradient import Point, SearchTrainer, dot
from encogpy.training.supervised.levenberg import MAX_WEIGHTS

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class BFGS(SearchTrainer):
    """MATLAB's `trainbfg`. It keeps weights² numbers, so `LBFGS` suits most work better.

    Parameters
    ----------
    first_rate
        The multiple of the gradient that is tried while nothing is known of the curvature.
    fall
        The share of the fall promised by the slope that a step must deliver.
    shrink
        The least and the most of its length that a failed step keeps.
    lengths
        The shortest and the longest step to try.
    """

    def __init__(
        self,
        network: BasicNetwork,
        inputs: ArrayLike,
        ideals: ArrayLike,
        *,
        first_rate: float = 1.0,
        fall: float = 1e-3,
        shrink: tuple[float, float] = (0.1, 0.5),
        lengths: tuple[float, float] = (1e-6, 100.0),
        **options: Any,
    ) -> None:
        self._first_rate = checks.number(first_rate, "first_rate", above=0)
        self._fall = checks.number(fall, "fall", least=0, below=1)
        self._least = checks.number(shrink[0], "the least shrink", above=0)
        self._most = checks.number(shrink[1], "the most shrink", least=self._least, most=0.99)
        self._shortest = checks.number(lengths[0], "the shortest step", above=0)
        self._longest = checks.number(lengths[1], "the longest step", above=self._shortest)
        super().__init__(network, inputs, ideals, **options)
        checks.whole_number(network.weights.size, "the number of weights in BFGS", most=MAX_WEIGHTS)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._inverse: Array | None = None  # of the curvature

    def _search(self, here: Point) -> Point | None:
        there = None if self._inverse is None else self._along(here, -self._inverse @ here.slope)
        if there is None or self._inverse is None:
            self._inverse = self._first_rate * np.eye(len(here.slope))
            there = self._along(here, -self._first_rate * here.slope)
        if there is not None:
            move, change = there.weights - here.weights, there.slope - here.slope
            if (curvature := dot(move, change)) > 0:
                bent = self._inverse @ change
                half = (move * (1 + dot(change, bent) / curvature) / 2 - bent) / curvature
                self._inverse += np.column_stack([move, half]) @ np.stack([half, move])
        return there

    def _along(self, here: Point, direction: Array) -> Point | None:
        slope, length = dot(direction, here.slope), math.sqrt(dot(direction, direction))
        if not (-math.inf < slope < 0 and length):
            return None
        step = min(1.0, self._longest / length)
        while True:
            there = self._probe(here.weights + step * direction)
            if there.cost <= here.cost + self._fall * step * slope:
                return there
            bottom = (
                -slope * step / (2 * (there.cost - here.cost - slope * step))
            )  # of the parabola
            step *= min(self._most, max(self._least, bottom))
            if step * length < self._shortest:
                return None
