"""How `train` divides the samples among training, validation and test."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.matlab.values import Struct

if TYPE_CHECKING:
    from numpy.random import Generator

_RATIOS = {"trainRatio": 0.7, "valRatio": 0.15, "testRatio": 0.15}
DIVISIONS: dict[str, dict[str, Any]] = {
    "dividerand": _RATIOS,
    "divideblock": _RATIOS,
    "divideind": {"trainInd": (), "valInd": (), "testInd": ()},
    "dividetrain": {},
}


def divide(function: str, settings: Struct, count: int, rng: Generator) -> list[Array]:
    """The numbers of the training, validation and test samples, from 0."""
    if function == "dividetrain":
        return [np.arange(count), np.arange(0), np.arange(0)]
    if function == "divideind":
        parts = [_listed(settings[name], name, count) for name in DIVISIONS[function]]
    else:
        ratios = [checks.number(settings[name], name, least=0) for name in _RATIOS]
        checks.number(ratios[0], "trainRatio", above=0)
        # MATLAB rounds a half upwards, where Python's round goes to the even number.
        validation, test = (math.floor(each / sum(ratios) * count + 0.5) for each in ratios[1:])
        order = rng.permutation(count) if function == "dividerand" else np.arange(count)
        cuts = max(0, count - validation - test), count - test
        parts = [np.sort(part) for part in np.split(order, cuts)]
    if not len(parts[0]):
        raise ValueError("divideParam leaves no samples to train on")
    return parts


def _listed(values: Any, name: str, count: int) -> Array:
    places = checks.numbers(values, name).ravel()
    if places.dtype == bool or not np.isin(places, np.arange(count)).all():
        raise ValueError(f"{name} must hold sample numbers from 0 to {count - 1}")
    return places.astype(np.intp)
