"""Telling columns that name the rows from columns that describe them."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.tables.cells import Floats, Indices

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|no\.?|nr\.?|#|unnamed: 0)|.*[a-z]I[dD]")
_AXIS_NAME = re.compile(
    r"(?i)[tx]|(.*[ _.-])?(time|second|minute|hour|day|week|month|year|step|period|cycle|age"
    r"|rank|temp|temperature|angle|degree|frequency|wavelength|distance|position|depth|height"
    r"|length|speed|voltage|pressure|dose)s?([ _.(-].*)?"
)
_BINS = 10
_MOST_EXPLAINED = 0.1  # the share of the target's variance that a serial number may seem to explain


def mostly_distinct(values: int, rows: int) -> bool:
    """Whether so many values in so many rows name the rows rather than group them."""
    return values >= 10 and 2 * values > rows


def is_identifier(name: str, values: Floats, rows: Indices, ideals: NDArray[Any] | None) -> bool:
    """Whether the numbers in those rows are ids.

    Ids are whole and seldom recur. Beyond that, the name may say so, or they count the rows, or
    they look handed out in series and say next to nothing about the ``ideals``.
    """
    known = ~np.isnan(values)
    values, rows = values[known], rows[known]
    if np.any(values != np.round(values)):
        return False
    distinct = np.unique(values)
    if not mostly_distinct(len(distinct), len(values)):
        return False
    if _ID_NAME.fullmatch(name):
        return True
    if _AXIS_NAME.fullmatch(name) or 1500 <= distinct[0] <= distinct[-1] <= 2200:
        return False
    # Row numbers start at 0, at 1 or high. A setting that is stepped from 20 to 80 does not.
    first = values[0] - rows[0]
    if np.ptp(values - rows) == 0 and (first in (0, 1) or first >= 100):
        return True
    # So many measurements in so narrow a range would have some ten ties by chance.
    crowded = len(values) ** 2 >= 20 * np.ptp(values) and np.diff(distinct).min() == 1
    never_recur = crowded and len(distinct) == len(values)
    if never_recur and name.isdecimal():
        return True
    rising = distinct[0] >= 10_000 and np.mean(np.diff(values) < 0) <= 0.1
    serial = never_recur or rising
    return bool(
        serial
        and ideals is not None
        and _explained_variance(values, ideals[known]) < _MOST_EXPLAINED
    )


def _explained_variance(values: Floats, ideals: NDArray[Any]) -> float:
    """The most of any ideal's variance that the values' deciles explain, beyond chance."""
    bins = np.array_split(ideals[np.argsort(values)], min(_BINS, len(values) // 4))
    within = np.sum([len(part) * part.var(axis=0) for part in bins], 0) / (len(values) - len(bins))
    total = ideals.var(axis=0, ddof=1)
    return float(np.max(1 - within[total > 0] / total[total > 0], initial=0))
