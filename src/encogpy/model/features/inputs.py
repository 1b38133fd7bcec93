"""The network's inputs, computed from the features' descriptions."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encogpy.base import chunks
from encogpy.base.arrays import Floats
from encogpy.base.wording import in_training, option
from encogpy.model.features.description import Codes, Feature
from encogpy.model.features.formulas import Formulas, NumericColumn
from encogpy.model.features.readings import Labels, Rows
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column

MAX_ENCODED_VALUES = 10**9
_FEWEST_BLOCK_ROWS = 512  # since each column of a block has a fixed cost


class Lookup(NamedTuple):
    """The inputs in ``span`` are the code of the label in ``column``."""

    column: int
    span: slice
    labels: Labels
    codes: Codes


class Preprocessor:
    """All the features of a model, as formulas of numbers and look-ups of labels.

    Columns are numbered as the features are. ``numeric`` lists those that are read as numbers,
    as dates are too, in the order in which ``formulas`` takes them. ``spans`` says where each
    column's inputs lie.
    """

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.readings = [feature.reading for feature in features]
        described = [feature.inputs for feature in features]
        ends = accumulate(map(len, described), initial=0)
        self.spans = [slice(start, stop) for start, stop in pairwise(ends)]
        self.width: int = self.spans[-1].stop
        self.numeric: list[int] = []
        self.lookups: list[Lookup] = []
        self._terms: list[NumericColumn] = []
        for column, inputs in enumerate(described):
            reading, span = self.readings[column], self.spans[column]
            if isinstance(inputs, Codes):
                assert isinstance(reading, Labels)
                self.lookups.append(Lookup(column, span, reading, inputs))
            else:
                self.numeric.append(column)
                self._terms.append(NumericColumn(features[column].name, span.start, inputs))
        self.formulas = Formulas(self._terms)
        self._block_rows = chunks.rows_within(chunks.WINDOW_VALUES, self.width, _FEWEST_BLOCK_ROWS)

    def encode(
        self, columns: Sequence[Column], rows: Rows, dtype: DTypeLike, notes: Notes
    ) -> NDArray[Any]:
        """The inputs for those rows, all at once."""
        count = len(columns[0].values[rows])
        advice = in_training(f", {option('encoding', 'binary')}, or {option('ignore')}")
        check_size(count, self.width, "inputs", "use fewer rows" + advice)
        inputs, start = np.empty((count, self.width), dtype), 0
        for block in self.encode_in_blocks(columns, rows, dtype, notes):
            inputs[start : start + len(block)] = block
            start += len(block)
        return inputs

    def encode_in_blocks(
        self, columns: Sequence[Column], rows: Rows, dtype: DTypeLike, notes: Notes
    ) -> Iterator[NDArray[Any]]:
        """The inputs, some rows at a time, since they may be far wider than the table."""
        values = [
            reading.read(column, rows, feature.name, notes)
            for feature, reading, column in zip(self.features, self.readings, columns, strict=True)
        ]
        count, limit = len(values[0]), self.formulas.plain_limit
        is_short = bool(self.numeric) and count < _FEWEST_BLOCK_ROWS
        bands = [(self.numeric, self.formulas)] if is_short else self._bands
        for own in chunks.slices(count, self._block_rows) if count else [slice(0, 0)]:
            block = np.zeros((own.stop - own.start, self.width), dtype, order="F")
            for band, formulas in bands:
                numbers = _side_by_side([values[column][own] for column in band])
                are_plain = -limit < numbers.min(initial=0) and numbers.max(initial=0) < limit
                (formulas.write_plain if are_plain else formulas.write)(numbers, block)
            for column, span, _, codes in self.lookups:
                codes.write(values[column][own], block[:, span])
            yield block

    @cached_property
    def missing_inputs(self) -> Floats:
        """The inputs for a row in which every number is missing."""
        inputs = np.zeros((1, self.width))
        self.formulas.write(np.full((1, len(self.numeric)), np.nan), inputs)
        return inputs.ravel()

    @cached_property
    def _bands(self) -> list[tuple[list[int], Formulas]]:
        """For long tables, the numeric columns in bands whose blocks stay in the cache."""
        size = chunks.rows_within(chunks.CACHE_VALUES // 2, self._block_rows)
        bands = chunks.slices(len(self.numeric), size)
        return [(self.numeric[band], Formulas(self._terms[band])) for band in bands]


def _side_by_side(columns: list[Floats]) -> Floats:
    return columns[0][:, None] if len(columns) == 1 else np.array(columns).T


def check_size(rows: int, width: int, what: str, advice: str) -> None:
    """Refuse an encoded table that is past the limit."""
    if rows * width > MAX_ENCODED_VALUES:
        raise ValueError(
            f"{rows:,} rows of {width:,} {what} are past the limit of {MAX_ENCODED_VALUES:,} "
            f"values: {advice}"
        )
