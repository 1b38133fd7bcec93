"""A trained network together with the way from raw rows to its inputs, and from its outputs."""

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encogpy import checks
from encogpy.data import metrics
from encogpy.data.batches import read_batches
from encogpy.data.cells import DecimalMark, Indices
from encogpy.data.frames import as_table
from encogpy.data.pairing import check_indexes
from encogpy.data.reading import read_table
from encogpy.data.table import Column, Table, quote
from encogpy.data.wording import already_trained, counted, either, in_training, option
from encogpy.model.evaluation import Evaluation
from encogpy.model.features import DateFeature, Feature, Rows
from encogpy.model.report import Report
from encogpy.model.targets import Classes, Quantities, Task, note_missing_targets
from encogpy.network import BasicNetwork
from encogpy.progress import Progress
from encogpy.training.history import History

MAX_ENCODED_VALUES = 10**9
_BATCH_VALUES = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `fit` returns. It takes raw rows, and answers in labels or the target's own units.

    ``report`` says what was decided, and printing the model shows it. ``history`` is that of the
    run that gave the weights. ``test`` is the evaluation on the rows that `fit` held out, if any;
    it holds their values, so `save` leaves it out.
    """

    network: BasicNetwork
    features: list[Feature]
    target: Classes | Quantities
    column_names: list[str]
    has_header: bool
    decimal: DecimalMark | None
    report: Report
    history: History
    test: Evaluation | None = None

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
        A category that was not seen in training is read as unknown, with a warning. A column
        that is wholly empty, or has gaps where training had none, is filled in with a warning too.
        """
        return self.target.decode(self._outputs(rows))

    def predict_proba(self, rows: Any) -> NDArray[Any]:
        """The probability of each of `classes`, for each row."""
        _ = self.classes
        return self._outputs(rows)

    def outputs_in_batches(
        self, path: Path, *, header: bool | None = None, sheet: str | None = None
    ) -> Iterator[tuple[NDArray[Any], list[str]]]:
        """The network's outputs and any notes, some rows at a time, for a file of any length."""
        options: dict[str, Any] = self._reading | ({} if header is None else {"header": header})
        step = max(1, _BATCH_VALUES // self.network.input_count)
        orders: dict[str, bool | None] = {}
        tables = chain(read_batches(path, sheet=sheet, **options), [None])
        for number, (table, following) in enumerate(pairwise(tables)):
            assert table is not None
            notes, columns = list(table.notes), self._columns(table, self._input_names, path)
            for feature, column in zip(self.features, columns, strict=True):
                if isinstance(feature, DateFeature) and column.texts is not None:
                    _keep_date_order(column, column.day_first(feature.day_first), orders)
            self._note_gaps(columns, notes, is_whole=not number and following is None)
            for start in range(0, max(1, len(table)), step):
                rows = slice(start, start + step)
                inputs = encode(self.features, columns, rows, self.network.dtype, notes)
                yield self.network.compute(inputs), notes
                notes = []

    def evaluate(self, rows: Any, targets: Any = None) -> Evaluation:
        """Score the predictions for rows that hold their targets, or that come with ``targets``.

        Rows without a target are left out, with a warning.
        """
        notes: list[str] = []
        inputs, actual, usable = self._labelled(rows, targets, notes)
        _warn(notes, stacklevel=3)
        predicted = self.target.decode(self.network.compute(inputs))
        return self.target.evaluate(actual, predicted, usable)

    def importance(
        self, rows: Any, targets: Any = None, *, repeats: int = 5, seed: int | None = 0
    ) -> dict[str, float]:
        """How far the accuracy, or R2, falls when each input column is shuffled; largest first.

        The rows are as for `evaluate`, and are best ones that training has not seen. The fall is
        the mean of ``repeats`` shuffles.
        """
        checks.whole_number(repeats, "repeats")
        random = np.random.default_rng(seed)
        notes: list[str] = []
        inputs, actual, usable = self._labelled(rows, targets, notes)
        _warn(notes, stacklevel=3)

        def score() -> float:
            predicted = self.target.decode(self.network.compute(inputs))
            if self.task == "classification":
                return metrics.accuracy(actual, predicted)
            return metrics.r_squared(actual, predicted)

        if np.isnan(whole := score()) or len(usable) < 2:
            raise ValueError("importance needs several rows, among which the target varies")
        falls = {}
        ends = np.cumsum([feature.width for feature in self.features])
        blocks = np.split(inputs, ends[:-1], axis=1)
        with Progress(len(blocks), "Shuffling inputs") as bar:
            for feature, block in zip(self.features, blocks, strict=True):
                original, fall = block.copy(), 0.0
                for _ in range(repeats):
                    block[:] = random.permutation(original)
                    fall += (whole - score()) / repeats
                block[:] = original
                falls[feature.name] = fall
                bar.update(len(falls))
        return dict(sorted(falls.items(), key=lambda item: -item[1]))

    def __repr__(self) -> str:
        return str(self.report)

    def _outputs(self, rows: Any) -> NDArray[Any]:
        with already_trained():
            table = self._table(rows)
            notes = list(table.notes)
            columns = self._columns(table, self._input_names, rows)
            inputs = self._encode(columns, slice(None), notes)
        _warn(notes, stacklevel=4)
        return np.asarray(self.network.compute(inputs))

    @already_trained()
    def _labelled(
        self, rows: Any, targets: Any, notes: list[str]
    ) -> tuple[NDArray[Any], NDArray[Any], Indices]:
        """The network's inputs, the actual values and the numbers of the rows with a target."""
        table, names = self._table(rows), self.target.names
        notes += table.notes
        if targets is None:
            columns = self._columns(table, self._input_names + names, rows)
            columns, wanted = columns[: -len(names)], columns[-len(names) :]
        else:
            columns = self._columns(table, self._input_names, rows)
            given = as_table(targets, flat_is_row=len(names) > 1)
            if (len(given), len(given.columns)) != (len(table), len(names)):
                raise ValueError(
                    f"expected {counted(len(table), 'row')} of {counted(len(names), 'target')}, "
                    f"but got {len(given):,} of {len(given.columns):,}"
                )
            check_indexes(table.pandas_index, given.pandas_index, "the rows and the targets")
            named = given.has_header and None not in map(given.find, names)
            wanted = [given[name] for name in names] if named else given.columns
        actual, usable = self.target.read(wanted)
        if not len(usable):
            raise ValueError(f"no row has a target in column {quote(wanted[0].name)}")
        note_missing_targets(wanted[0], usable, notes)
        if isinstance(self.target, Classes):
            self.target.note_unknown(wanted[0], actual[usable], notes)
        return self._encode(columns, usable, notes), actual[usable], usable

    def _encode(self, columns: list[Column], rows: Rows, notes: list[str]) -> NDArray[Any]:
        inputs = encode(self.features, columns, rows, self.network.dtype, notes)
        self._note_gaps(columns, notes, is_whole=True)
        return inputs

    def _note_gaps(self, columns: list[Column], notes: list[str], *, is_whole: bool) -> None:
        """Unless they are of a kind that training met. The columns may be a batch of the rows."""
        had_gaps = {column.name for column in self.report.columns if column.missing}
        for feature, column in zip(self.features, columns, strict=True):
            missing, name = column.missing_count(feature.kind), quote(feature.name)
            expected = feature.name in had_gaps or feature.marks_missing
            if is_whole and missing == len(column.values) > 1:
                notes.append(f"column {name} is empty in every row: predicted without it")
            elif missing and not expected:
                notes.append(
                    f"column {name} was never empty in training, but is in "
                    f"{counted(missing, 'row')}: predicted without it there"
                )

    @property
    def _input_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def _reading(self) -> dict[str, Any]:
        if self.has_header:
            return {"decimal": self.decimal, "known_names": self._input_names}
        # Among labels alone, a few rows are too little to tell a header by.
        only_labels = all(feature.kind == "category" for feature in self.features)
        return {"decimal": self.decimal, "header": False if only_labels else None}

    def _table(self, rows: Any) -> Table:
        if isinstance(rows, str | os.PathLike):
            return read_table(rows, **self._reading)
        return as_table(rows, flat_is_row=len(self.column_names) - len(self.target.names) > 1)

    def _columns(self, table: Table, used: list[str], source: Any) -> list[Column]:
        """The table's column for each of those names."""
        inputs = [name for name in self.column_names if name not in self.target.names]
        # A frame's columns 0, 1, 2 are no header, but they do name those of a frame with 2, 0, 1.
        same_numbers = table.integer_names and set(table.names) in (
            set(inputs),
            set(self.column_names),
        )
        if (self.has_header and table.has_header) or same_numbers:
            places = [table.find(name) for name in used]
            if None in places:
                absent = [quote(n) for n, place in zip(used, places, strict=True) if place is None]
                raise ValueError(f"the rows lack columns that the model needs: {', '.join(absent)}")
            return [table.columns[place] for place in places if place is not None]
        # An empty last column in a file may be only a separator at the end of each line.
        widths = [len(table.columns)]
        if isinstance(source, str | os.PathLike) and table.columns[-1].is_empty:
            widths.append(widths[0] - 1)
        readings = {
            tuple(map({name: place for place, name in enumerate(names)}.__getitem__, used))
            for names in (inputs, self.column_names)
            if len(names) in widths and set(used) <= set(names)
        }
        if len(readings) > 1:
            raise ValueError(
                "the last column is empty, so it is unclear whether the rows include the target: "
                "remove the target column, or the separator at the end of each line"
            )
        if readings:
            return [table.columns[place] for place in readings.pop()]
        if len(inputs) in widths:
            raise ValueError(
                f"the rows have {counted(len(inputs), 'column')}, so they lack the target: "
                f"expected {len(self.column_names)}"
            )
        raise ValueError(
            f"expected {counted(len(inputs), 'column')}, or {len(self.column_names)} with the "
            f"target, but got {len(table.columns)}"
        )


def _keep_date_order(column: Column, day_first: bool | None, seen: dict[str, bool | None]) -> None:
    """Some batches may lack the dates that show the order, and must not be read in another."""
    if day_first is not None and seen.setdefault(column.name, day_first) != day_first:
        raise ValueError(
            f"from {column.locate(0)}, the dates in column {quote(column.name)} read in another "
            f"order than those above: pass {either('day_first')}"
        )


def _warn(notes: list[str], stacklevel: int) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=stacklevel)


def check_size(rows: int, width: int, what: str, advice: str) -> None:
    """Refuse an encoded table that is past the limit."""
    if rows * width > MAX_ENCODED_VALUES:
        raise ValueError(
            f"{rows:,} rows of {width:,} {what} are past the limit of {MAX_ENCODED_VALUES:,} "
            f"values: {advice}"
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
    advice = "use fewer rows" + in_training(
        f", {option('encoding', 'binary')}, or {option('ignore')}"
    )
    check_size(count, width, "inputs", advice)
    inputs = np.empty((count, width), dtype)
    start = 0
    for feature, column in zip(features, columns, strict=True):
        inputs[:, start : start + feature.width] = feature.encode(column, rows, notes)
        start += feature.width
    return inputs
