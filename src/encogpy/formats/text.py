"""Lines and numbers in other programs' text files."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

import msgspec
import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.base.files import decode
from encogpy.tables.table import quote

MAX_BYTES = 2**29
MAX_WEIGHTS = 2**24
MAX_LINES = 2**20


def read_text(file: IO[bytes]) -> str:
    text = decode(file.read())
    checks.whole_number(text.count("\n"), "the number of lines", 0, MAX_LINES)
    return text


def check_weight_count(count: int) -> None:
    checks.whole_number(count, "the number of weights in a text format", 0, MAX_WEIGHTS)


def parse_numbers(text: str, name: str, count: int | None, separator: str | None = ",") -> Array:
    """Finite numbers, and just `count` of them if that is given."""
    most = 2 * MAX_WEIGHTS if count is None else min(max(count, 0), 2 * MAX_WEIGHTS)
    if separator == "," and count == most == text.count(",") + 1 > 1:
        # Nearly every list is valid JSON, whose reader is as exact and several times faster.
        with suppress(msgspec.DecodeError):
            return np.fromiter(msgspec.json.decode(f"[{text}]", type=list[float]), float, count)
    words = text.split(separator, most) if text.strip() else []
    if len(words) > most:
        raise ValueError(f"{name} holds more than {most:,} numbers")
    if count not in (None, len(words)):
        raise ValueError(f"{name} must hold {count:,} numbers, but holds {len(words):,}")
    try:
        values = np.array(words, np.float64)
    except ValueError:
        values = np.array([math.nan])
    if not np.isfinite(values).all():
        stray = next(word for word in words if not checks.spells_a_number(word))
        raise ValueError(f"{name} holds {quote(stray.strip())}, which is not a finite number")
    return values


def as_counts(values: Array, name: str, least: int = 0) -> Array:
    wrong = (values != np.floor(values)) | (values < least) | (values >= 2**31)
    if wrong.any():
        raise ValueError(f"{name} must be whole, from {least} to 2^31, got {values[wrong][0]:g}")
    return values.astype(np.int64)


def spell_numbers(values: Array) -> str:
    """With commas between, in the fewest digits that give the same bits, and with no exponents.

    Java's number formats stop reading at a lower-case e.
    """
    flat = checks.finite(values.ravel(), "weights", np.float64)
    numbers, sizes = flat.tolist(), np.abs(flat)
    for place in np.flatnonzero(((sizes < 1e-4) & (sizes > 0)) | (sizes > 1e15)).tolist():
        numbers[place] = msgspec.Raw(np.format_float_positional(flat[place], trim="0"))
    return msgspec.json.encode(numbers)[1:-1].decode()


class Settings:
    """The `name=value` lines of a file, or of one part of it."""

    def __init__(self, lines: Iterable[str], separator: str | None) -> None:
        self.separator = separator
        self.values: dict[str, str] = {}
        for line in lines:
            name, equals, value = (part.strip() for part in line.partition("="))
            if not equals:
                raise ValueError(f"expected name=value, but a line reads {quote(line)}")
            if self.values.setdefault(name, value) != value:
                raise ValueError(f"{quote(name)} is given twice")

    def text(self, name: str) -> str:
        if name not in self.values:
            raise ValueError(f"{name} is missing; the file may be cut short")
        return self.values[name]

    def numbers(self, name: str, count: int | None) -> Array:
        return parse_numbers(self.text(name), name, count, self.separator)

    def number(self, name: str) -> float:
        return float(self.numbers(name, 1)[0])

    def counts(self, name: str, count: int | None, least: int = 0) -> list[int]:
        return as_counts(self.numbers(name, count), name, least).tolist()

    def count(self, name: str, least: int = 1) -> int:
        return self.counts(name, 1, least)[0]
