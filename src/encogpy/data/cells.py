"""What the text of a cell means: nothing, a number, a date or a label.

Each function takes many cells, joins them into one text and lets a regular expression walk it,
which keeps the loop out of Python.
"""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
DecimalMark = Literal[".", ","]
Value = TypeVar("Value", bound=Hashable)

# Spelled out rather than folded, because "Na" and "Nan" are names.
MISSING = ("", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null")
# Among labels these say something. Among numbers and dates they do not.
NO_QUANTITY = (*MISSING, "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "None", "none", "NAN")

_TIME = r"(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?"
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"({'|'.join(_MONTHS)})[a-z]{{0,6}}\\.?"
# Each pattern, with the places of the year, month and day among its groups in each reading.
_DATES = (
    (r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)", [(0, 1, 2)]),
    (r"([12]\d{3})-(0[1-9]|1[0-2])()", [(0, 1, 2)]),
    (rf"(\d\d?)[-. ]+{_MONTH}[-, ]+(\d{{4}}|\d\d)", [(2, 1, 0)]),
    (rf"{_MONTH} (\d\d?),? (\d{{4}})", [(2, 0, 1)]),
    (r"(\d\d?)[-/.](\d\d?)(?:[-/.](?=\d{4})|/)(\d{4}|\d\d)", [(2, 0, 1), (2, 1, 0)]),
)


def factorize(values: Sequence[Value]) -> tuple[Indices, list[Value]]:
    """The distinct values in order of appearance, after each value's place among them."""
    places = dict(zip(dict.fromkeys(values), count()))
    return np.fromiter(map(places.__getitem__, values), np.intp, len(values)), list(places)


def tidy(cells: Sequence[str]) -> list[str]:
    """The cells in one Unicode form, each on one line, without needless spaces."""
    text = "\0".join(cells)
    if text.count("\0") >= len(cells):
        text = "\0".join(cell.replace("\0", "") for cell in cells)
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{ZERO WIDTH SPACE}", "")
    return list(map(str.strip, text.split("\0")))[: len(cells)]


def among(cells: Sequence[str], choices: Sequence[str]) -> NDArray[np.bool_]:
    """Which cells are one of the choices."""
    return np.fromiter(map(frozenset(choices).__contains__, cells), np.bool_, len(cells))


def captures(pattern: str, cells: Sequence[str]) -> NDArray[np.object_]:
    """A row of the pattern's groups for each tidy cell; they are empty where it does not match."""
    whole = re.compile(f"^(?:{pattern}$|.*)", re.MULTILINE | re.IGNORECASE | re.ASCII)
    found = whole.findall("\n".join(cells))[: len(cells)]
    return np.array(found, dtype=object).reshape(len(cells), whole.groups)


def parse_numbers(cells: Sequence[str], decimal: DecimalMark) -> Floats:
    """The number in each tidy cell, or NaN. A currency or percent sign is passed over."""
    group, mark = ("," if decimal == "." else "."), re.escape(decimal)
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+)"
    size = rf"[$€£¥]? ?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:e[+-]?\d+)?(?: ?[$€£¥%])?"
    found = captures(rf"((?:[$€£¥]?[+-])?(?:{size}|inf|infinity)|\({size}\)|{size}-)", cells)[:, 0]
    matched = found != ""
    plain = str.maketrans(f"({decimal}", "-.", f"{group} ')$€£¥%")
    text = "\n".join(found[matched]).translate(plain)
    if "-\n" in text + "\n":
        text = re.sub(r"(?m)^(.*)-$", r"-\1", text)
    numbers = np.full(len(cells), np.nan)
    numbers[matched] = np.array(text.split(), dtype=np.float64)
    return numbers


def is_number(cells: Sequence[str]) -> NDArray[np.bool_]:
    """Which tidy cells are a number under either decimal mark."""
    return ~(np.isnan(parse_numbers(cells, ".")) & np.isnan(parse_numbers(cells, ",")))


def decimal_mark(cells: Sequence[str], *, usual: DecimalMark | None = ".") -> DecimalMark | None:
    """The decimal mark that tidy cells show, or None if they leave it open."""
    point, comma = parse_numbers(cells, "."), parse_numbers(cells, ",")
    lead = int(np.isnan(comma).sum() - np.isnan(point).sum())
    if lead:
        return "." if lead > 0 else ","
    return None if np.any(np.abs(point) > np.abs(comma)) else usual


def parse_dates(cells: Sequence[str]) -> Floats:
    """The date in each tidy cell as days since 1970, or NaN. Times with a zone become UTC.

    The result has two rows: 01/02/2024 is in January in the first, and February in the second.
    """
    days = np.full((2, len(cells)), np.nan)
    pending = np.flatnonzero(captures(r"((?:[a-z.]+ )?\d+[-/., ]).+", cells)[:, 0] != "")
    for pattern, readings in _DATES:
        groups = captures(pattern + _TIME, list(map(cells.__getitem__, pending.tolist())))
        matched = groups[:, 0] != ""
        if matched.any():
            orders = ([*reading, *range(3, 9)] for reading in readings)
            days[:, pending[matched]] = [_days(groups[np.ix_(matched, order)]) for order in orders]
            pending = pending[~matched]
    return days


def _days(groups: NDArray[np.object_]) -> Floats:
    words = {name: number for number, name in enumerate(_MONTHS, 1)} | {"am": 1, "pm": 2, "": 0}

    def field(index: int) -> Floats:
        places, texts = factorize(groups[:, index].tolist())
        return np.array([float(words.get(text.lower(), text)) for text in texts])[places]

    year, month, day, hour, minute, second, half, zone_hour, zone_minute = map(field, range(9))
    day[groups[:, 2] == ""] = 1
    year += np.select([year < 69, year < 100], [2000, 1900])  # the POSIX rule for two digits
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    first, following = (m.astype("datetime64[D]").astype(np.float64) for m in (months, months + 1))
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    valid &= (hour <= 24) & (minute < 60)
    hour = np.where(half > 0, hour % 12 + 12 * (half - 1), hour) - zone_hour
    minute -= np.copysign(zone_minute, zone_hour)
    return np.where(valid, first + day - 1 + (hour + (minute + second / 60) / 60) / 24, np.nan)


def spell(numbers: Floats) -> list[str]:
    """Numbers as labels: ``2.0`` is ``2``."""
    return re.sub(r"(?m)\.0$", "", "\n".join(map(repr, (numbers + 0.0).tolist()))).split()


def label_keys(cells: Sequence[str], *, match_case: bool = False) -> list[str]:
    """What is left of tidy labels without their case, spaces and final full stop."""
    text = "\n".join(cells).replace(" ", "")
    text = re.sub(r"(?m)\.(?<=\w\.)$", "", text if match_case else text.casefold())
    keys = np.array(text.split("\n")[: len(cells)], dtype=object)
    # A code must be the same label whether it arrives as "02", "2.0" or the number 2.
    codes = captures(r"(-?\d{1,15}(?:\.\d*)?)", cells)[:, 0] != ""
    keys[codes] = spell(keys[codes].astype(np.float64))
    return list(keys)
