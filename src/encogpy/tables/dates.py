"""Dates and times in text."""

import re
from collections.abc import Sequence

import numpy as np

from encogpy.base.arrays import Floats
from encogpy.tables.cells import captures, shapes

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WORDS = {name: number for number, name in enumerate(_MONTHS, 1)}
_WORDS |= {"am": 1, "pm": 2, "+": 1, "-": -1}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\\.?"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,12}))?)? ?"
    r"(?P<half>[ap]m)? ?(?:Z|UTC|(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
)
_DAYS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<year>\d{4})-(?P<month>\d\d)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\.0)?",
    rf"(?P<day>\d\d?)[-. ]+{_MONTH}[-, ]+(?P<year>\d{{4}}|\d\d)",
    rf"{_MONTH} (?:(?P<day>\d\d?),? )?(?P<year>\d{{4}})",
    r"(?P<first>\d\d?)[-/.](?P<next>\d\d?)(?:[-/.](?=\d{4})|/)(?P<year>\d{4}|\d\d)",
)
_DATES = [f"{day}(?:[T ]{_CLOCK})?" for day in _DAYS]


def parse_dates(cells: Sequence[str]) -> Floats:
    """The date in each tidy cell as days since 1970, or NaN. Times with a zone become UTC.

    The result has two rows: 01/02/2024 is in January in the first, and February in the second.
    Times without a date are fractions of a day, unless there are dates among them.
    """
    days = np.full((2, len(cells)), np.nan)
    places, distinct = shapes(cells)
    order = np.argsort(places, kind="stable")
    starts = np.searchsorted(places[order], np.arange(len(distinct) + 1))
    for shape in _matching(_DATES, distinct) or _matching([_CLOCK], distinct):
        rows = order[starts[shape] : starts[shape + 1]]
        text = "".join(map(cells.__getitem__, rows.tolist()))
        days[:, rows] = _days(_fields(distinct[shape], text), len(rows))
    return days


def _matching(patterns: Sequence[str], texts: Sequence[str]) -> list[int]:
    any_of = re.sub(r"\?P<\w+>", "?:", "|".join(patterns))
    return list(np.flatnonzero(captures(f"({any_of})", texts)[:, 0] != ""))


def are_packed_dates(numbers: Floats) -> bool:
    """Whether the numbers are all such as 20240131, and too many for that to be chance."""
    if not 19000101 <= np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) <= 21001231:
        return False
    packed = np.unique(numbers[~np.isnan(numbers)])
    days = _day(packed // 10_000, packed // 100 % 100, packed % 100)
    return len(packed) >= 5 and bool(np.all(days % 1 == 0))


def _fields(shape: str, text: str) -> dict[str, Floats]:
    """Each part of the dates that are joined in the text, all of which have that shape."""
    match = next(filter(None, (re.fullmatch(p, shape, re.IGNORECASE) for p in (*_DATES, _CLOCK))))
    digits = np.frombuffer(text.encode(), np.uint8).reshape(-1, len(shape))
    fields = {}
    for name, part in match.groupdict().items():
        if part and part.isdigit():
            powers = 10.0 ** (np.arange(len(part))[::-1] - len(part) * (name == "fraction"))
            fields[name] = (digits[:, slice(*match.span(name))] - ord("0")) @ powers
        elif part:
            fields[name] = np.full(len(digits), float(_WORDS[part.lower()]))
    if len(match.groupdict().get("year") or "") == 2:
        fields["year"] += np.where(fields["year"] < 69, 2000, 1900)  # the POSIX rule
    return fields


def _days(fields: dict[str, Floats], count: int) -> list[Floats]:
    def field(name: str, absent: float = 0) -> Floats:
        return fields.get(name, np.full(count, absent))

    hour, minute, half = field("hour"), field("minute"), field("half")
    # Without a date, 45:10 may be a duration.
    valid = (minute < 60) & ((hour <= 24) | ("year" not in fields))
    hour = np.where(half > 0, hour % 12 + 12 * (half - 1), hour)
    minute = minute - field("sign") * (60 * field("zone_hour") + field("zone_minute"))
    time = (hour + (minute + (field("second") + field("fraction")) / 60) / 60) / 24
    time[~valid] = np.nan
    if "first" in fields:
        year, first, following = fields["year"], fields["first"], fields["next"]
        return [_day(year, first, following) + time, _day(year, following, first) + time]
    return [_day(field("year", 1970), field("month", 1), field("day", 1)) + time]


def _day(year: Floats, month: Floats, day: Floats) -> Floats:
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    first, following = (m.astype("datetime64[D]").astype(np.float64) for m in (months, months + 1))
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(valid & (year >= 1000) & (year < 3000), first + day - 1, np.nan)


def spell_dates(days: Floats) -> list[str]:
    """Days since 1970 in ISO form, to the millisecond at most. NaN is the empty text."""
    moments = np.round(np.nan_to_num(days) * 86_400_000).astype("datetime64[ms]")
    return list(np.where(np.isnan(days), "", np.datetime_as_string(moments, unit="auto")).tolist())
