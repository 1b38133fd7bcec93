"""Where a column's numbers lie and how far they vary, whatever a few wild cells hold.

A wild cell, such as an overflow code or a -9999, is told from a long tail by the gap before it:
it lies many times as far from the median as every nearer cell. The functions take no NaN.
"""

import numpy as np

from encogpy.base.arrays import Floats

_WILD_GAP = 15  # over 10, so that settings a decade apart are not wild
_FEW_VALUES, _FEW_SHARE = 5, 0.005  # more distinct far values than both are a population
_MARGIN = 0.25  # between the tame values and the wild, as a share of the range of the tame
_ROUNDING, _FLOAT32_ROUNDING = 1e-14, 5e-7  # relative to the size of the numbers
_MOST_FLOAT32_VALUES = 8  # about as many as float32 has within that rounding
_LEAST_REAL_STEP = 0.1


def is_constant(values: Floats) -> bool:
    """Whether the values differ by no more than rounding, in double or in single precision."""
    low, high = values.min(), values.max()
    span, size = high - low, max(-low, high)
    if span <= _ROUNDING * size:
        return True
    # Timestamps and coordinates vary as little, but take many values or differ by whole steps.
    is_tiny = span <= _FLOAT32_ROUNDING * size and span < _LEAST_REAL_STEP
    return bool(is_tiny and len(np.unique(values)) <= _MOST_FLOAT32_VALUES)


def without_wild(values: Floats) -> Floats:
    """The values that are not wild, in their order."""
    distances = np.abs(values - quartiles(values)[1])
    distinct = np.unique(distances)
    distinct = distinct[distinct > 0]
    few = max(_FEW_VALUES, int(_FEW_SHARE * len(distinct)))
    farthest = distinct[-few - 1 :]
    for reach in farthest[:-1][farthest[1:] > _WILD_GAP * farthest[:-1]]:
        tame = values[distances <= reach]
        # Cells at the median do not count, or all else would be wild where most are zero.
        are_outnumbered = np.count_nonzero(distances) >= 4 * (len(values) - len(tame))
        if are_outnumbered and not is_constant(tame):
            return tame
    return values


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """The median, and the larger of IQR / 1.35 and half the deviation, without the wild values.

    The spread is positive: for a constant column it is 1.
    """
    tame = without_wild(values)
    low, median, high = quartiles(tame)
    if is_constant(tame):
        return float(median), 1.0
    span = np.ptp(tame)  # as the unit, so that no square overflows or vanishes
    deviation = span * np.std((tame - median) / span)
    return float(median), float(max((high - low) / 1.35, deviation / 2))


def bounds(values: Floats, tame: Floats) -> tuple[float, float]:
    """The range to which a column's cells are held, given its values and the tame ones among them.

    On a side that has wild cells it ends just past the tame ones, so that the wild keep a value of
    their own but have no leverage. Otherwise it ends where a new cell would be wild.
    """
    low, high = float(tame.min()), float(tame.max())
    span = high - low or 1.0
    near, far = _MARGIN * span, _WILD_GAP * span / 2
    return (
        low - (near if values.min() < low else far),
        high + (near if values.max() > high else far),
    )


def quartiles(values: Floats) -> Floats:
    """The lower quartile, the median and the upper quartile. A sort is quicker than numpy's way."""
    ordered = np.sort(values)
    below, part = np.divmod(np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1), 1)
    lower, upper = ordered[below.astype(int)], ordered[np.ceil(below + part).astype(int)]
    return np.asarray(lower + part * (upper - lower))
