"""What the scalers do to each column. Arrays are float64, and NaN is a missing value."""

from __future__ import annotations

import numpy as np

from encogpy.base.arrays import Array

__all__ = ["rescale", "summarize"]


@np.errstate(all="ignore")
def summarize(rows: Array, moments: bool) -> Array:
    """Five rows: each column's count, least, greatest, mean, and deviation with the divisor N - 1.

    The last two are 0 unless `moments` are wanted. A column with no values has 0, inf, -inf, 0, 0.
    """
    missing = np.isnan(rows)
    count = len(rows) - np.count_nonzero(missing, axis=0)
    least, most = np.fmin.reduce(rows, initial=np.inf), np.fmax.reduce(rows, initial=-np.inf)
    if not moments:
        return np.array([count, least, most, 0 * count, 0 * count], float)
    # Working within 0..1 keeps squares from overflowing, and a constant's deviation exactly 0.
    span = np.maximum(most - least, np.finfo(float).tiny)
    shares = (rows - least) / span
    shares[missing] = 0
    mean = shares.sum(axis=0) / count
    shares -= mean
    shares[missing] = 0
    variance = np.einsum("rc,rc->c", shares, shares) / np.maximum(count - 1, 1)
    found = np.where(count > 0, [least + span * mean, span * np.sqrt(variance)], 0)
    return np.array([count, least, most, *found])


@np.errstate(all="ignore")
def rescale(rows: Array, scales: Array, back: bool, out: Array) -> bool:
    """Put `base + (rows - origin) / unit` in `out`, or its inverse; false if a value is infinite.

    `scales` holds a row each of origins, units and bases. `out` has contiguous rows or columns.
    """
    origin, unit, base = scales
    np.subtract(rows, base if back else origin, out=out)
    (np.multiply if back else np.divide)(out, unit, out=out)
    out += origin if back else base
    return not np.isinf(rows).any()
