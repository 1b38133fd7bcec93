"""The rows of a delimited text as arrays, through numpy's reader."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.base.arrays import Floats
from encogpy.tables import cells
from encogpy.tables.cells import DecimalMark
from encogpy.tables.table import Column

_MISSING = frozenset(cells.MISSING)
_SAMPLE = 4_000
_PADDED = re.compile(r"-?0\d[\d.]*|-?\d+\.\d*[1-9]0+")


class Body:
    """Rows without blank lines, whose quotes are matched. Cells past the named ones are ignored."""

    def __init__(self, content: bytes, separator: str, names: Sequence[str]) -> None:
        self._content, self._separator, self._names = content, separator, names
        self._numbers: dict[int, Floats] = {}

    def columns(self, numeric: Sequence[bool], decimal: DecimalMark | None) -> list[Column]:
        """Each column: as numbers if all its cells are plain numbers or missing, or else as text.

        Those numbers are only a short cut, tried on the ``numeric`` columns. Any other cell shows
        as infinity, and sends its column back as text. So does a number so long that a float may
        have lost its last digits.
        """
        places = [place for place, is_numeric in enumerate(numeric) if is_numeric]
        others = [place for place, is_numeric in enumerate(numeric) if not is_numeric]
        lenient = _number_reader(decimal)
        try:
            numbers, columns = self._read(others, places, None if decimal == "." else lenient)
        except ValueError:  # such as a missing number
            numbers, columns = self._read(others, places, lenient)
        for place, values in numbers.items():
            if not cells.inexact(values):
                self._numbers[place] = values
                spelled = partial(self._spelled, place)
                columns[place] = Column(self._names[place], values, spelled=spelled)
        columns |= self._read([place for place in places if place not in columns])[1]
        return [columns[place] for place in range(len(numeric))]

    def _read(
        self,
        texts: Sequence[int],
        numbers: Sequence[int] = (),
        read_number: Callable[[str], float] | None = None,
    ) -> tuple[dict[int, Floats], dict[int, Column]]:
        """Those columns of numbers, and those of text."""
        # A text is swapped for its place among the distinct ones at once, so few strings are kept.
        seen = {place: defaultdict[str, int](count().__next__) for place in texts}
        converters: Any = dict.fromkeys(numbers, read_number) if read_number else {}
        converters |= {place: distinct.__getitem__ for place, distinct in seen.items()}
        dtype = [("numbers", np.float64, len(numbers)), ("texts", np.intp, len(texts))]
        rows: NDArray[Any] = np.empty(0, dtype)
        if self._content and (texts or numbers):
            rows = np.loadtxt(
                io.BytesIO(self._content),
                dtype,
                comments=None,
                delimiter=self._separator,
                converters=converters,
                usecols=[*numbers, *texts],
                ndmin=1,
                encoding="utf-8",
                quotechar='"',
            )
        return dict(zip(numbers, cells.by_column(rows["numbers"]), strict=True)), {
            place: Column.of_distinct(self._names[place], places, list(seen[place]))
            for place, places in zip(texts, cells.by_column(rows["texts"]), strict=True)
        }

    def _spelled(self, place: int) -> Column:
        """A column of numbers as labels, among which 01 is not 1, and 1.10 is not 1.1."""
        column = self._repetitive.get(place) or self._read([place])[1][place]
        texts = [text.replace(",", ".") for text in column.texts or []]
        numbers = np.empty(len(texts))
        numbers[column.values] = self._numbers[place]
        labels = [
            text if _PADDED.fullmatch(text) else plain
            for text, plain in zip(texts, cells.spell(numbers), strict=True)
        ]
        return Column.of_distinct(column.name, column.values, labels)

    @cached_property
    def _repetitive(self) -> dict[int, Column]:
        """The text of the numbers that may well be labels, so that one more pass serves all."""
        samples = {place: values[:_SAMPLE] for place, values in self._numbers.items()}
        return self._read([p for p, s in samples.items() if 2 * len(np.unique(s)) <= len(s)])[1]


def _number_reader(decimal: DecimalMark | None) -> Callable[[str], float]:
    # Python reads 1_000, and a point is a decimal mark only if the file says so.
    foreign, comma = "_" if decimal == "." else ".", decimal == ","

    def read(cell: str) -> float:
        if "_" in cell or foreign in cell:
            return math.inf
        try:
            return float(cell.replace(",", ".") if comma else cell)
        except ValueError:
            return math.nan if cell.strip() in _MISSING else math.inf

    return read
