"""Telling columns that name the rows from columns that describe them.

Numbers alone cannot show it: a setting that is swept in steps of one looks like a row number, and
a column by which the file is sorted like a serial number. So the name must agree. To keep an
identifier costs a little accuracy, and to lose an input may cost all of it.
"""

import re

import numpy as np

from encogpy.base.arrays import Floats, Indices

_RECORD = (
    "row|record|case|obs|observation|entry|sample|serial|order|ticket|invoice|account|transaction"
    "|item|customer|client|user|member|employee|student|patient|subject|participant|passenger"
)
_NUMBER = r"(no|nr|num|number|#)\.?"
_ID_NAME = re.compile(
    rf"(?i:(.*[ _.-])?id|({_RECORD})[ _.-]*(id|key|code|{_NUMBER})|#|unnamed: 0)|.*[a-z]I[dD]"
)
# These may also be a gas, a price index or the order of a harmonic.
_COUNTER_NAME = re.compile(rf"(?i){_RECORD}|{_NUMBER}|.*[ _.-]n[or]\.?|s\.?no|n|i|index|idx|key")
_UNNAMED_FIRST_COLUMN = "0"
_FEWEST_IDS = 10
_GOOD_SHARE = 0.25  # of the rows; people's names recur by chance in fewer


def mostly_distinct(values: int, rows: int) -> bool:
    """Whether there are many values, and more than one for every two rows."""
    return values >= _FEWEST_IDS and 2 * values > rows


def labels_are_ids(counts: Indices) -> bool:
    """Whether labels that occur so many times each name the rows rather than group them."""
    recurring_rows = counts[counts > 1].sum()
    return bool(len(counts) >= _FEWEST_IDS and recurring_rows < _GOOD_SHARE * counts.sum())


def numbers_are_ids(name: str, values: Floats) -> bool:
    """Whether they are whole numbers that seldom recur, under a name that ids have."""
    is_unnamed = name == _UNNAMED_FIRST_COLUMN
    is_named_id = _ID_NAME.fullmatch(name)
    if not (is_named_id or is_unnamed or _COUNTER_NAME.fullmatch(name)):
        return False
    distinct = np.unique(values)
    if np.any(distinct != np.round(distinct)) or not mostly_distinct(len(distinct), len(values)):
        return False
    if is_named_id:
        return True
    # So many measurements in so narrow a range would have ties by chance.
    count, span = len(values), distinct[-1] - distinct[0]
    is_crowded = span <= max(2 * count, count**2 / 20) and np.diff(distinct).min() == 1
    starts_near_zero = 0 <= distinct[0] <= span / 4
    return bool(is_crowded and len(distinct) == count and (starts_near_zero or not is_unnamed))
