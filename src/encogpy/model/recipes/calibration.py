"""The factor on a classifier's logits that makes its probabilities true."""

from __future__ import annotations

import math

import numpy as np

from encogpy.base.arrays import Array

_PRIOR = 1.0  # in rows, that hold the factor towards 1
_FEW_ROWS = 50  # past which the doubt fades quickly, since it would cost clean tables much


def calibrate(scores: Array, ideals: Array, weights: Array, known_rows: int) -> tuple[float, float]:
    """The least log loss of those rows, and the factor that gives it.

    A few rows can all be right by luck. So, as in Platt (1999), the ideals get as much doubt as
    two more rows of any class would bring to the `known_rows` of the whole table.
    """
    doubt = 2 / (known_rows + 2) * min(1, _FEW_ROWS / known_rows)
    softened = ideals * (1 - doubt) + doubt / ideals.shape[1]
    # The classes lie along the first axis, so that every sum runs over whole rows of memory.
    logits = np.ascontiguousarray(scores.T, np.float64)
    logits -= logits.max(axis=0)
    right = (logits * softened.T).sum(axis=0)
    shares, prior = weights / weights.sum(), _PRIOR / len(scores)
    exponent = step = 0.0
    for _ in range(8):  # Newton's method, on the factor's logarithm
        factor = math.exp(exponent := exponent - step)
        odds = np.exp(logits * factor)
        total = odds.sum(axis=0)
        odds *= logits
        mean = odds.sum(axis=0) / total
        variance = (odds * logits).sum(axis=0) / total - mean * mean
        slope = factor * (shares * (mean - right)).sum() + 2 * prior * exponent
        step = slope / (factor**2 * (shares * variance).sum() + max(slope, 0) + 2 * prior)
        if abs(step := min(max(step, -0.7), 0.7)) < 0.02:
            break
    error = (shares * (np.log(total) - factor * right)).sum() + prior * exponent**2
    return float(error), factor
