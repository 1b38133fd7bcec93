"""What the text of a cell means: nothing, a number or a label.

Each function takes many cells, joins them into one text and lets a regular expression walk it,
which keeps the loop out of Python.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import compress, count
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from encogpy.base import chunks
from encogpy.base.arrays import Floats, Indices

DecimalMark = Literal[".", ","]
Value = TypeVar("Value", bound=Hashable)

EXACT = 2**53  # from here on, neighbouring whole numbers share a float

# Each case is listed, and not ignored, because "Na" and "Nan" are names.
MISSING = ("", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null")
# These count as missing among numbers and dates, but are ordinary values among labels.
NO_QUANTITY = (*MISSING, "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "None", "none", "NAN")

SPREADSHEET_ERRORS = (
    "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!",
)  # fmt: skip

# The second form is how `spell` writes a number below 0.0001.
_CODE = re.compile(r"-?\d{1,15}(\.\d+)?|-?[1-9](\.\d*[1-9])?e-(0[5-9]|[1-9]\d)", re.ASCII)


def factorize(values: Sequence[Value]) -> tuple[Indices, list[Value]]:
    """Each value's index among the distinct values, and those values in order of appearance."""
    places = defaultdict[Value, int](count().__next__)
    return np.fromiter(map(places.__getitem__, values), np.intp, len(values)), list(places)


def by_column(rows: NDArray[Any]) -> NDArray[Any]:
    """A transposed copy, made a few rows at a time so that they stay in the cache."""
    columns = np.empty(rows.shape[::-1], rows.dtype)
    for part in chunks.slices(len(rows), 512):
        columns[:, part] = rows[part].T
    return columns


def largest(numbers: NDArray[Any]) -> float:
    """The greatest size among the numbers, leaving out NaN."""
    return float(max(np.fmax.reduce(numbers, initial=0), -np.fmin.reduce(numbers, initial=0)))


def inexact(numbers: Floats) -> bool:
    """Whether any is so large that it may have lost its last digits."""
    return largest(numbers) >= EXACT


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


def shapes(cells: Sequence[str]) -> tuple[Indices, list[str]]:
    """`factorize` for tidy cells with all their digits, but for a leading 0, written as 1.

    A million numbers or dates come in a few shapes, so a pattern need only be tried on those.
    """
    text = np.frombuffer("\n".join(cells).encode(errors="replace"), np.uint8).copy()
    digit = (text >= ord("0")) & (text <= ord("9"))
    leading = digit & np.diff(digit, prepend=False)
    text[digit & ~(leading & (text == ord("0")))] = ord("1")
    return factorize(text.tobytes().decode().split("\n")[: len(cells)])


def parse_numbers(cells: Sequence[str], decimal: DecimalMark) -> Floats:
    """The number in each tidy cell, or NaN. A currency or percent sign is passed over."""
    group, mark = ("," if decimal == "." else "."), re.escape(decimal)
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|\d+)"
    size = rf"[$€£¥]? ?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:e[+-]?\d+)?(?: ?[$€£¥%])?"
    number = rf"((?:[$€£¥]?[+-])?(?:{size}|inf|infinity)|\({size}\)|{size}-)"
    places, distinct = shapes(cells)
    matched = (captures(number, distinct)[:, 0] != "")[places]
    plain = str.maketrans(f"({decimal}", "-.", f"{group} ')$€£¥%")
    text = "\n".join(compress(cells, matched.tolist())).translate(plain)
    if "-\n" in text + "\n":
        text = re.sub(r"(?m)^(.*)-$", r"-\1", text)
    numbers = np.full(len(cells), np.nan)
    numbers[matched] = np.array(text.split(), dtype=np.float64)
    return numbers


def parse_both_ways(cells: Sequence[str]) -> tuple[Floats, Floats]:
    """The number in each tidy cell with a decimal point, and with a decimal comma."""
    point, text = parse_numbers(cells, "."), "".join(cells)
    return point, parse_numbers(cells, ",") if "." in text or "," in text else point


def is_number(cells: Sequence[str]) -> NDArray[np.bool_]:
    """Which tidy cells are a number under either decimal mark."""
    return ~np.isnan(np.fmax(*parse_both_ways(cells)))


def zero_padded(cells: Sequence[str]) -> NDArray[np.bool_]:
    """Which tidy cells are codes such as 007, whose spelling a number would lose."""
    return captures(r"(0\d+)", cells)[:, 0] != ""


def decimal_mark(cells: Sequence[str], *, usual: DecimalMark | None = ".") -> DecimalMark | None:
    """The decimal mark that tidy cells show, or None if they leave it open."""
    point, comma = parse_both_ways(cells)
    lead = int(np.isnan(comma).sum() - np.isnan(point).sum())
    if lead:
        return "." if lead > 0 else ","
    return None if np.any(np.abs(point) > np.abs(comma)) else usual


def spell(numbers: Floats) -> list[str]:
    """Numbers as labels: ``2.0`` is ``2``."""
    return re.sub(r"(?m)\.0$", "", "\n".join(map(repr, (numbers + 0.0).tolist()))).split()


def label_keys(cells: Sequence[str], *, match_case: bool = False) -> list[str]:
    """What is left of tidy labels without their case, spaces and final full stop."""
    text = "\n".join(cells).replace(" ", "")
    text = re.sub(r"(?m)\.(?<=\w\.)$", "", text if match_case else text.casefold())
    # A frame or a sheet may write the code 2 as 2.0. Other zeros count: 1.10 follows 1.9.
    return re.sub(r"(?ma)^(-?\d+)\.0+$", r"\1", text).split("\n")[: len(cells)]


def code_value(label: str) -> float | None:
    """The number that a label such as 007 or 1.50 would become in a frame or a sheet."""
    return float(label) if _CODE.fullmatch(label) else None
