"""Plain rows go straight to the network, without the cost of making a table of them.

A row is plain if it needs no parsing, no warning and no error. For any other the answer here is
None, and the rows take the usual way, which alone decides what a cell means.
"""

import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.data.scaling import LinearScaler, ZScoreScaler
from encogpy.model.features.inputs import spans
from encogpy.model.features.kinds import (
    FARTHEST,
    CategoryFeature,
    DateFeature,
    Feature,
    NumberFeature,
    label_numbers,
)
from encogpy.network import BasicNetwork
from encogpy.tables.cells import MISSING, Floats
from encogpy.tables.plain import few_rows, numeric_array
from encogpy.tables.table import MAX_NUMBER

Decode = Callable[[NDArray[Any]], NDArray[Any]]

_BLOCK_VALUES = 2**16
_NUMBERS = frozenset({float, int, np.float64, np.float32, np.int64, np.int32})
_LABELS = frozenset({str, int, float, bool, np.str_, np.int64, np.float64, np.bool_})
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d:\d\d)?")
_EPOCH, _DAY = datetime(1970, 1, 1), timedelta(days=1)


class Shortcut:
    """A model's features, laid out for speed.

    ``orders`` are the lists of names that rows without names may follow, and ``gappy`` names the
    columns whose gaps are filled without a warning.
    """

    def __init__(
        self, features: Sequence[Feature], orders: list[list[str]], by_name: bool, gappy: set[str]
    ) -> None:
        placed = list(zip(features, spans(features), strict=True))
        numbers = [(f, span) for f, span in placed if isinstance(f, NumberFeature)]
        self._labels = [
            (f.write_one, _spellings(f, f.name in gappy), span)
            for f, span in placed
            if isinstance(f, CategoryFeature)
        ]
        self._dates = [(f, span) for f, span in placed if isinstance(f, DateFeature)]
        self._width, self._count = placed[-1][1].stop, len(numbers)
        self._only_numbers = self._count == len(features)
        self._starts = np.array([span.start for _, span in numbers], np.intp)
        self._fills = {i: f for i, (f, _) in enumerate(numbers) if f.name in gappy}

        # Numbers whose scaling is not a straight line pass through unchanged, to be scaled singly.
        self._curved = {i: f for i, (f, _) in enumerate(numbers) if not _line(f)}
        lines = np.array([_line(f) or (0, 1, 0) for f, _ in numbers], float).reshape(-1, 3)
        self._origin, self._unit, self._base = lines.T.copy()
        self._has_base = bool(self._base.any())
        reach = np.minimum(np.abs(self._unit), MAX_NUMBER) * FARTHEST / 2 - np.abs(self._origin)
        self._limit = float(reach.min(initial=MAX_NUMBER))  # below which nothing is clipped

        # Cells are picked in this order: numbers, labels, dates.
        kinds = NumberFeature, CategoryFeature, DateFeature
        names = [f.name for kind in kinds for f in features if isinstance(f, kind)]
        self._names = names if by_name else None
        self._places: dict[int, Any] = {}
        self._pickers: dict[int | None, Callable[[Any], Any]] = {}
        if by_name:
            self._pickers[None] = _picker(names)
        for order in orders:
            places = list(map({name: i for i, name in enumerate(order)}.__getitem__, names))
            self._pickers[len(order)] = _picker(places)
            is_all = places == list(range(len(order)))
            self._places[len(order)] = slice(None) if is_all else np.array(places)

    def answers(
        self, network: BasicNetwork, decode: Decode, data: Any, flat_is_row: bool
    ) -> NDArray[Any] | None:
        """The decoded outputs for each row of the data, if they are all plain."""
        if self._only_numbers and (found := numeric_array(data, flat_is_row)):
            answers = self._of_array(network, decode, *found)
            if answers is not None:
                return answers
        rows = few_rows(data, flat_is_row)
        try:
            inputs = [self._encode(row, is_alone=len(rows) == 1) for row in rows]
        except (LookupError, OverflowError, ValueError):
            return None
        if len(inputs) == 1:
            return decode(network.compute(inputs[0])[None])
        return decode(network.compute(np.array(inputs))) if inputs else None

    def _encode(self, row: Any, *, is_alone: bool) -> Floats:
        """Raises LookupError, among others, if the row is not plain."""
        cells = self._pickers[None if type(row) is dict else len(row)](row)
        numbers, gaps = cells[: self._count], []
        if not self._are_plain(numbers):
            # Among several rows, a column might be wholly empty, which calls for a warning.
            gaps = [i for i, cell in enumerate(numbers) if is_alone and _is_gap(cell)]
            numbers = list(numbers)
            for place in gaps:
                numbers[place] = self._fills[place].fill
            if not self._are_plain(numbers):
                raise LookupError
        inputs = self._spread(self._scale(np.array(numbers, np.float64)))
        for place in gaps:
            if self._fills[place].marks_missing:
                inputs[self._starts[place] + 1] = 1
        if self._only_numbers:
            return inputs
        rest = iter(cells[self._count :])
        for (write, spellings, span), cell in zip(self._labels, rest, strict=False):
            text = str(cell) if type(cell) in _LABELS else "" if cell is None else None
            if text in MISSING and not is_alone:
                raise LookupError
            write(spellings[text], inputs[span])
        for (feature, span), cell in zip(self._dates, rest, strict=False):
            if not _ISO_DATE.fullmatch(text := str(cell)):
                raise LookupError
            days = (datetime.fromisoformat(text) - _EPOCH) / _DAY
            feature.write(np.array([days]), inputs[None, span])
        return inputs

    def _are_plain(self, numbers: Sequence[Any]) -> bool:
        return _NUMBERS.issuperset(map(type, numbers)) and math.hypot(*numbers) < self._limit

    def _of_array(
        self, network: BasicNetwork, decode: Decode, array: NDArray[Any], names: list[str] | None
    ) -> NDArray[Any] | None:
        if names is None or self._names is None:
            places = self._places.get(array.shape[1])
        else:
            found = list(map({name: i for i, name in enumerate(names)}.get, self._names))
            places = None if None in found else np.array(found)
        if places is None:
            return None
        step = max(_BLOCK_VALUES // self._width, 64)
        blocks = []
        for start in range(0, len(array), step):
            rows = array[start] if len(array) == 1 else array[start : start + step]
            # In this order each step of the scaling is one long loop, however narrow the rows.
            numbers = rows[..., places].astype(np.float64, order="F")
            if not np.abs(numbers).max() < self._limit:
                return None
            outputs = network.compute(self._spread(self._scale(numbers)))
            blocks.append(decode(outputs.reshape(-1, outputs.shape[-1])))
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _scale(self, numbers: Floats) -> Floats:
        """One row or many, in place."""
        numbers -= self._origin
        numbers /= self._unit
        if self._has_base:
            numbers += self._base
        for place, feature in self._curved.items():
            numbers[..., place] = feature.scale(numbers[..., place, None].ravel()).squeeze()
        return numbers

    def _spread(self, scaled: Floats) -> Floats:
        """The inputs, with the numbers in their places and the rest zero."""
        if self._width == self._count and self._only_numbers:
            return scaled
        inputs = np.zeros((*scaled.shape[:-1], self._width), order="F")
        inputs.T[self._starts] = scaled.T
        return inputs


def _picker(keys: Sequence[str] | Sequence[int]) -> Callable[[Any], Any]:
    return itemgetter(*keys, keys[0])  # one more, or a single key would not give a tuple


def _line(feature: NumberFeature) -> tuple[float, float, float] | None:
    """The origin, unit and base of a scaling that is a straight line."""
    scaler = feature.scaler
    if isinstance(scaler, LinearScaler | ZScoreScaler):
        return scaler.origin[0], scaler.unit[0], scaler.base[0]
    return (0, 1, 0) if getattr(scaler, "scalers", None) == [] else None


def _is_gap(cell: Any) -> bool:
    return cell is None or (type(cell) in _NUMBERS and math.isnan(cell))


def _spellings(feature: CategoryFeature, is_gappy: bool) -> dict[str | None, int]:
    """The place of the category for each usual way to write it; -1 for a gap that has none."""
    known = feature.encoder.categories
    texts = [*known, *(f"{label}.0" for label in known if label.isdecimal() and label[0] != "0")]
    texts += "0.0", "True", "False"
    numbers = label_numbers(texts, known, feature.match_case).tolist()
    places: dict[str | None, int] = {t: n for t, n in zip(texts, numbers, strict=True) if n >= 0}
    if is_gappy:
        places |= dict.fromkeys(MISSING, places.get("", -1))
    return places
