"""The distances and neighbourhoods that the map kernels know, by the names that they take."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum, auto

from encogpy.base.arrays import Array
from encogpy.migrations import stored


@stored
class Metric(StrEnum):
    """How far a row x is from a unit w. The least wins."""

    EUCLIDEAN = auto()
    PRODUCT = auto()  # -x.w
    MANHATTAN = auto()
    COSINE = auto()  # 1 - x.w / (|x| |w| + 1e-8)
    CHEBYSHEV = auto()  # the largest |x - w|
    EXCESS = auto()  # the largest x - w, with its sign


@stored
class Form(StrEnum):
    """A unit's share of an update, at distance d from the winner (dx and dy along the axes)."""

    BUBBLE = auto()  # 1 where d <= radius
    GAUSSIAN = auto()  # exp(-d² / 2 radius²)
    MEXICAN_HAT = auto()  # the Gaussian times 1 - d² / radius²
    SQUARE = auto()  # 1 where dx and dy are both below the radius
    TRIANGLE = auto()  # (radius - dx) (radius - dy) there


TieBreaker = Callable[[Array, Array], int]
"""Given the points of some tied units and a row, the index among them of the winner."""
