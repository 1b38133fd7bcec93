"""Whether a numeric target is better learned as its logarithm."""

from __future__ import annotations

import numpy as np

from encogpy.base.arrays import Array
from encogpy.model.features.targets import Quantities

_SKEWED = 1.5
_GAIN = 0.88  # the logarithm must lower the errors to this share, since it can also overshoot


def worth_trying(values: Array) -> float | None:
    """The shift for log(y + shift), if the values are never negative and have a long upper tail."""
    least, most = values.min(), values.max()
    if least < 0 or least == most:
        return None
    misses = values / most - np.mean(values / most)
    if np.mean(misses**3) < _SKEWED * np.mean(misses**2) ** 1.5:
        return None
    return 0.0 if least else float(np.quantile(values[values > 0], 0.1))


def is_better(actual: Array, logged: Array, plain: Array, weights: Array | None) -> bool:
    """By the RMSE, the mean miss and the median one: the first alone hangs on a row or two."""

    def error(predicted: Array) -> float:
        misses = np.abs(predicted - actual) / actual.max()
        mean, square = (np.average(misses**power, weights=weights) for power in (1, 2))
        return np.cbrt(square**0.5 * mean * np.median(misses))

    return bool(actual.max() > 0 and error(logged) < _GAIN * error(plain))


def mean_offsets(target: Quantities, actual: Array, outputs: Array, weights: Array | None) -> Array:
    """What to add to each output so that, once a logarithm is undone, it is right on average.

    Without it the predictions would be medians, and too low (Duan, 1983).
    """
    offsets = np.zeros(actual.shape[1])
    if not target.shifts:
        return offsets
    predicted = target.decode(outputs).reshape(actual.shape)
    means = np.array([np.average(each, axis=0, weights=weights) for each in (actual, predicted)])
    wanted, reached = target.encode(means)
    return np.where([shift is not None for shift in target.shifts], wanted - reached, offsets)
