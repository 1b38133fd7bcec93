"""How each column of a table becomes network inputs.

A feature reads its column as one value for each row, and writes those values into its inputs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import counted
from encogpy.data.encoding import Encoder, OneHotEncoder
from encogpy.data.scaling import Scaler
from encogpy.tables import cells
from encogpy.tables.cells import Floats, Indices
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column, Kind, quote

Rows = Indices | slice

FARTHEST = 1e30  # the largest input, so that float32 sums stay finite


@dataclass(frozen=True, eq=False)
class NumberFeature:
    """A scaled number. A missing one is ``fill``, and sets a second input if gaps are common."""

    kind: ClassVar[Kind] = "number"
    name: str
    scaler: Scaler
    marks_missing: bool
    fill: float

    @property
    def width(self) -> int:
        return 1 + self.marks_missing

    def read(self, column: Column, rows: Rows, notes: Notes) -> Floats:
        return column.numbers()[rows]

    def write(self, numbers: Floats, inputs: NDArray[Any]) -> None:
        missing = np.isnan(numbers)
        filled = np.where(missing, self.fill, numbers) if missing.any() else numbers
        inputs[:, 0] = self.scale(filled)
        if self.marks_missing:
            inputs[:, 1] = missing

    def scale(self, numbers: Floats) -> Floats:
        scaled = self.scaler.transform(numbers)
        return scaled.clip(-FARTHEST, FARTHEST, out=scaled)


@dataclass(frozen=True, eq=False)
class DateFeature:
    """The time itself, and its place in each cycle that the training rows go round."""

    kind: ClassVar[Kind] = "date"
    name: str
    scaler: Scaler
    periods: list[float]
    day_first: bool | None
    marks_missing: ClassVar[bool] = False

    @property
    def width(self) -> int:
        return 1 + 2 * len(self.periods)

    def read(self, column: Column, rows: Rows, notes: Notes) -> Floats:
        return column.dates(self.day_first)[rows]

    def write(self, days: Floats, inputs: NDArray[Any]) -> None:
        angles = 2 * np.pi * days[:, None] / np.array(self.periods)
        inputs[:, 0] = self.scaler.transform(days)
        inputs[:, 1:] = np.hstack([np.sin(angles), np.cos(angles)])
        inputs[np.isnan(days)] = 0


@dataclass(frozen=True, eq=False)
class CategoryFeature:
    """A code for each label, the missing one included. An unseen label takes the mean code."""

    kind: ClassVar[Kind] = "category"
    name: str
    encoder: Encoder
    mean_code: Floats
    match_case: bool

    @property
    def width(self) -> int:
        return len(self.mean_code)

    @property
    def marks_missing(self) -> bool:
        return "" in self.encoder.categories

    def read(self, column: Column, rows: Rows, notes: Notes) -> Indices:
        """Each row's place among the categories, or -1."""
        places, labels = column.labels(self.match_case)
        places = places[rows]
        numbers = label_numbers(labels, self.encoder.categories, self.match_case)
        is_unseen = (numbers < 0) & ~cells.among(labels, [""])
        if is_unseen.any() and len(unseen := places[is_unseen[places]]):
            start = (
                f"column {quote(self.name)} has a category not seen in training, such as "
                f"{quote(labels[unseen[0]])}, in "
            )
            notes.tally(
                (self.name, "unseen"),
                len(unseen),
                lambda count: f"{start}{counted(count, 'row')}: read as unknown",
            )
        return numbers[places]

    def write(self, numbers: Indices, inputs: NDArray[Any]) -> None:
        """Into inputs that are zero."""
        if self._codes is None:
            inputs[np.arange(len(numbers)), numbers] = 1
            inputs[numbers < 0] = self.mean_code
        else:
            inputs[:] = self._codes.take(numbers, axis=0)

    def write_one(self, number: int, inputs: Floats) -> None:
        if self._codes is None and number >= 0:
            inputs[number] = 1
        else:
            inputs[:] = self.mean_code if self._codes is None else self._codes[number]

    @cached_property
    def _codes(self) -> Floats | None:
        """With the mean code last. None where a code is a single 1, which needs no table."""
        encoder = self.encoder
        if isinstance(encoder, OneHotEncoder) and (encoder.low, encoder.high) == (0, 1):
            return None
        return np.vstack([encoder.codes, self.mean_code])


Feature = NumberFeature | DateFeature | CategoryFeature


def label_numbers(labels: Sequence[str], known: Sequence[str], match_case: bool) -> Indices:
    """Each label's place among the known ones, or -1."""
    exact = {label: place for place, label in enumerate(known)}
    numbers = np.fromiter(map(exact.get, labels, repeat(-1)), np.intp, len(labels))
    if not len(left := np.flatnonzero(numbers < 0)):
        return numbers
    known_keys = cells.label_keys(known, match_case=match_case)
    places = {key: place for place, key in enumerate(known_keys)}
    truths = {key.casefold(): place for key, place in places.items() if key}
    if truths.keys() <= {"true", "false"}:  # an array of numbers holds these as 1 and 0
        places |= {str(int(truth == "true")): place for truth, place in truths.items()}
    # A frame or a sheet drops the zeros from 007 and 1.50, so a number finds its only spelling.
    values: dict[float | None, int] = {None: -1}
    for key, place in places.items():
        value = cells.code_value(key)
        values[value] = -1 if value in values else place
    keys = cells.label_keys([labels[place] for place in left.tolist()], match_case=match_case)
    numbers[left] = [places.get(key, values.get(cells.code_value(key), -1)) for key in keys]
    return numbers
