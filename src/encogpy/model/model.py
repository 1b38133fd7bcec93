"""A trained network together with the way from raw rows to its inputs, and from its outputs."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encogpy.data.cells import DecimalMark
from encogpy.data.frames import as_table
from encogpy.data.reading import read_table
from encogpy.data.table import Column, Table, quote
from encogpy.model.features import Feature, Rows, counted
from encogpy.model.report import Report
from encogpy.model.targets import Classes, Quantities, Task
from encogpy.network import BasicNetwork

MAX_ENCODED_VALUES = 10**9


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `fit` returns. It takes raw rows, and answers in labels or the target's own units.

    ``report`` says what was decided, and printing the model shows it.
    """

    network: BasicNetwork
    features: list[Feature]
    target: Classes | Quantities
    column_names: list[str]
    has_header: bool
    decimal: DecimalMark | None
    report: Report

    @property
    def task(self) -> Task:
        """Either "classification" or "regression"."""
        return self.target.task

    @property
    def classes(self) -> NDArray[Any]:
        """The labels, in the order of the columns of `predict_proba`."""
        if not isinstance(self.target, Classes):
            raise ValueError("this model is a regression, so it has no classes or probabilities")
        return self.target.labels

    def predict(self, rows: Any) -> NDArray[Any]:
        """A label or a number for each row, or a row of numbers if there are several targets.

        ``rows`` is a path or anything else that `fit` takes, or a single row. Columns are matched
        by name where both sides have names, and otherwise by position, with or without the target.
        A category that was not seen in training is read as unknown, with a warning.
        """
        return self.target.decode(self._outputs(rows))

    def predict_proba(self, rows: Any) -> NDArray[Any]:
        """The probability of each of `classes`, for each row."""
        _ = self.classes
        return self._outputs(rows)

    def __repr__(self) -> str:
        return str(self.report)

    def _outputs(self, rows: Any) -> NDArray[Any]:
        table = self._table(rows)
        notes = list(table.notes)
        dtype = self.network.weights.dtype
        columns = self._columns(table, from_file=isinstance(rows, str | os.PathLike))
        inputs = encode(self.features, columns, slice(None), dtype, notes)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return np.asarray(self.network.compute(inputs))

    def _table(self, rows: Any) -> Table:
        if isinstance(rows, str | os.PathLike):
            names = [feature.name for feature in self.features]
            if self.has_header:
                return read_table(rows, decimal=self.decimal, known_names=names)
            # Among labels alone, a few rows are too little to tell a header by.
            only_labels = all(feature.kind == "category" for feature in self.features)
            return read_table(rows, decimal=self.decimal, header=False if only_labels else None)
        return as_table(rows, flat_is_row=len(self.column_names) - len(self.target.names) > 1)

    def _columns(self, table: Table, *, from_file: bool) -> list[Column]:
        """The table's column for each feature."""
        used = [feature.name for feature in self.features]
        if self.has_header and table.has_header:
            places = [table.find(name) for name in used]
            if None in places:
                absent = [quote(n) for n, place in zip(used, places, strict=True) if place is None]
                raise ValueError(f"the rows lack columns that the model needs: {', '.join(absent)}")
            return [table.columns[place] for place in places if place is not None]
        inputs = [name for name in self.column_names if name not in self.target.names]
        # An empty last column in a file may be only a separator at the end of each line.
        widths = [len(table.columns)]
        if from_file and table.columns[-1].is_empty:
            widths.append(widths[0] - 1)
        readings = {
            tuple(map({name: place for place, name in enumerate(names)}.__getitem__, used))
            for names in (inputs, self.column_names)
            if len(names) in widths
        }
        if len(readings) > 1:
            raise ValueError(
                "the last column is empty, so it is unclear whether the rows include the target: "
                "remove the target column, or the separator at the end of each line"
            )
        if readings:
            return [table.columns[place] for place in readings.pop()]
        raise ValueError(
            f"expected {counted(len(inputs), 'column')}, or {len(self.column_names)} with the "
            f"target, but got {len(table.columns)}"
        )


def encode(
    features: Sequence[Feature],
    columns: Sequence[Column],
    rows: Rows,
    dtype: DTypeLike,
    notes: list[str],
) -> NDArray[Any]:
    """The network's inputs for those rows. Whatever the user should hear is added to ``notes``."""
    count, width = len(columns[0].values[rows]), sum(feature.width for feature in features)
    if count * width > MAX_ENCODED_VALUES:
        raise ValueError(
            f"{count:,} rows of {width:,} inputs are past the limit of {MAX_ENCODED_VALUES:,} "
            "values: use fewer rows, --encoding binary, or --ignore"
        )
    inputs = np.empty((count, width), dtype)
    start = 0
    for feature, column in zip(features, columns, strict=True):
        inputs[:, start : start + feature.width] = feature.encode(column, rows, notes)
        start += feature.width
    return inputs
