"""The distances and neighbourhoods that the map kernels know."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

from encogpy.base.arrays import Array


class Metric(IntEnum):
    """How far a row x is from a unit w. The least wins."""

    EUCLIDEAN = 0
    PRODUCT = 1  # -x.w
    MANHATTAN = 2
    COSINE = 3  # 1 - x.w / (|x| |w| + 1e-8)
    CHEBYSHEV = 4  # the largest |x - w|
    EXCESS = 5  # the largest x - w, with its sign


class Form(IntEnum):
    """A unit's share of an update, at distance d from the winner (dx and dy along the axes)."""

    BUBBLE = 0  # 1 where d <= radius
    GAUSSIAN = 1  # exp(-d² / 2 radius²)
    MEXICAN_HAT = 2  # the Gaussian times 1 - d² / radius²
    SQUARE = 3  # 1 where dx and dy are both below the radius
    TRIANGLE = 4  # (radius - dx) (radius - dy) there


TieBreaker = Callable[[Array, Array], int]
"""Given the points of some tied units and a row, the index among them of the winner."""
