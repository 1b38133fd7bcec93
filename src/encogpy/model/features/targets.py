"""What a model predicts: classes or numbers, to and from the network's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import counted, option
from encogpy.data.encoding import OneHotEncoder
from encogpy.data.scaling import SCALINGS, Scaler, Scaling
from encogpy.model.features.choosing import ColumnOptions, check_category_count, check_declared
from encogpy.model.features.identifiers import mostly_distinct
from encogpy.model.features.kinds import label_numbers
from encogpy.model.scoring.evaluation import Evaluation
from encogpy.tables import cells
from encogpy.tables.cells import Floats, Indices
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column, quote

Task = Literal["classification", "regression"]

_NOT_THE_TARGET = "it cannot be this model's target"


@dataclass(frozen=True, eq=False)
class Classes:
    """One output for each label, and the largest wins."""

    task: ClassVar[Task] = "classification"
    names: list[str]
    labels: NDArray[Any]

    def encode(self, values: NDArray[Any]) -> Floats:
        return OneHotEncoder(self.labels).transform(values)

    def decode(self, outputs: NDArray[Any]) -> NDArray[Any]:
        return self.labels[outputs.argmax(1)]

    def evaluate(self, actual: NDArray[Any], predicted: NDArray[Any], rows: Indices) -> Evaluation:
        return Evaluation.of_classes(self.names, rows, actual, predicted, self.labels)

    def note_unknown(self, column: Column, actual: NDArray[Any], notes: Notes) -> None:
        """Say how many rows have a class that cannot be predicted, if any."""
        if not set(self.labels.tolist()).issuperset(listed := actual.tolist()):
            unknown = actual[~cells.among(listed, self.labels.tolist())]
            notes.add(
                f"column {quote(column.name)} has a class not seen in training, such as "
                f"{quote(str(unknown[0]))}, in {counted(len(unknown), 'row')}: counted as wrong"
            )

    def read(self, columns: Sequence[Column]) -> tuple[NDArray[Any], Indices]:
        """Each row's label, spelled as in training, and the rows that have one."""
        (column,) = columns
        if self.labels.dtype.kind in "if":
            return _numeric_labels(column, _NOT_THE_TARGET)
        known = [str(label) for label in self.labels.tolist()]
        match_case = len(set(cells.label_keys(known))) < len(known)
        places, labels = column.labels(match_case)
        named = ~cells.among(labels, [""])
        numbers = label_numbers(labels, known, match_case)
        if self.labels.dtype.kind == "b":
            check_declared(column, places, labels, known, match_case)
            return self.labels[numbers][places], np.flatnonzero(named[places])
        check_category_count(column, int(named.sum()), _NOT_THE_TARGET)
        spelled = np.where(numbers >= 0, self.labels[numbers], np.array(labels, dtype=object))
        return spelled[places], np.flatnonzero(named[places])


@dataclass(frozen=True, eq=False)
class Quantities:
    """One scaled output for each target column."""

    task: ClassVar[Task] = "regression"
    names: list[str]
    scaler: Scaler

    def encode(self, values: NDArray[Any]) -> Floats:
        return self.scaler.transform(values)

    def decode(self, outputs: NDArray[Any]) -> NDArray[Any]:
        values = self.scaler.inverse(outputs)
        return values[:, 0] if len(self.names) == 1 else values

    def evaluate(self, actual: NDArray[Any], predicted: NDArray[Any], rows: Indices) -> Evaluation:
        return Evaluation.of_numbers(self.names, rows, actual, predicted)

    def read(self, columns: Sequence[Column]) -> tuple[NDArray[Any], Indices]:
        """Each row's numbers, and the rows that have them all."""
        return _quantities(columns)


def choose_task(columns: Sequence[Column], options: ColumnOptions) -> tuple[Task, str]:
    """The task that the target columns suggest, and why."""
    if len(columns) > 1:
        return "regression", "there are several targets"
    kind = options.kind(columns[0])
    if kind == "date":
        raise ValueError(
            f"the target, column {quote(columns[0].name)}, holds dates: {_pick_another()}"
        )
    if kind == "category":
        places, labels = columns[0].labels(options.match_case)
        if columns[0].name not in options.categories and mostly_distinct(len(labels), len(places)):
            raise ValueError(
                f"the target, column {quote(columns[0].name)}, has {len(labels):,} labels in "
                f"{len(places):,} rows, too many to learn: {_pick_another()}, or insist "
                f"with {option('task', 'classification')}"
            )
        return "classification", "the target holds labels"
    numbers, rows = columns[0].exact_numbers()
    values, counts = np.unique(numbers[rows], return_counts=True)
    if len(values) > 2 and np.any(values % 1):
        return "regression", "the target has fractions"
    repeats = counts.sum() >= 2 * len(values)
    if len(values) <= 2 or (len(values) == 3 and repeats):
        return "classification", f"the target takes only {len(values)} values"
    # Class codes start at 0 or 1 and skip none. So do counts, but many of those have a thin tail.
    codes = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    if codes and repeats and (len(values) <= 10 or counts.min() >= max(5, counts.max() / 10)):
        return "classification", f"the target looks like codes, {values[0]:g} to {values[-1]:g}"
    return "regression", f"the target's {len(values):,} whole numbers do not look like class codes"


def target_values(
    columns: Sequence[Column], task: Task, options: ColumnOptions
) -> tuple[NDArray[Any], Indices]:
    """The target of every row, and the rows in which it is not missing."""
    if task == "regression":
        for column in columns:
            if options.kind(column) != "number":
                raise ValueError(
                    f"a regression needs numbers, but column {quote(column.name)} holds "
                    + ("dates" if options.kind(column) == "date" else "labels")
                )
        return _quantities(columns)
    if len(columns) > 1:
        raise ValueError(f"a classification takes one target column, not {len(columns)}")
    column = columns[0]
    written_as_numbers = column.texts is None or options.kind(column) == "number"
    spelled = column.holds_strings or cells.zero_padded(column.texts or []).any()
    if written_as_numbers and not spelled and column.given_kind != "date":
        numbers, rows = _numeric_labels(column, f"try {option('task', 'regression')}")
        # Past 64 bits the digits are the labels, and so they are if 1.1 and 1.10 both occur.
        if numbers.dtype != object and not _has_twin_codes(column):
            return numbers, rows
    if written_as_numbers and column.texts and column.given_kind is None:
        column.numbers()  # a stray word among numbers is a mistake, not one more class
    places, labels = column.labels(options.match_case)
    if (declared := options.declared(column)) is not None:
        check_declared(column, places, labels, declared, bool(options.match_case))
    named = ~cells.among(labels, [""])
    check_category_count(column, int(named.sum()), _pick_another())
    values = np.array(labels, dtype=object)
    if {label.casefold() for label in labels} - {""} == {"true", "false"}:
        values = np.array([label.casefold() == "true" for label in labels])
    return values[places], np.flatnonzero(named[places])


def _has_twin_codes(column: Column) -> bool:
    """Whether two codes in the column are the same number."""
    labels = column.labels(match_case=False)[1]
    codes = cells.captures(r"(-?\d+(?:[.,]\d+)?)", labels)[:, 0]
    written = [code.replace(",", ".") for code in codes if code]
    return len(set(map(Decimal, written))) < len(set(written))


def _quantities(columns: Sequence[Column]) -> tuple[Floats, Indices]:
    numbers = np.column_stack([column.numbers() for column in columns])
    return numbers, np.flatnonzero(~np.isnan(numbers).any(axis=1))


def _numeric_labels(column: Column, advice: str) -> tuple[NDArray[Any], Indices]:
    numbers, rows = column.exact_numbers()
    check_category_count(column, len(np.unique(numbers[rows])), advice)
    return numbers, rows


def _pick_another() -> str:
    return f"pick another with {option('target')}"


def note_missing_targets(column: Column, usable: Indices, notes: Notes) -> None:
    """Say how many rows have no target, if any."""
    if len(usable) < len(column.values):
        lost = np.delete(np.arange(len(column.values)), usable)
        first = column.locate(int(lost[0]))
        notes.add(f"left out {counted(len(lost), 'row')} with no target, starting at {first}")


def learn_target(
    names: list[str], task: Task, values: NDArray[Any], held_out: NDArray[Any], scaling: Scaling
) -> Classes | Quantities:
    """The target's encoding, from its values in the training rows."""
    if task == "regression":
        return Quantities(names, SCALINGS[scaling]().fit(values))
    labels = np.array(sorted(set(values.tolist())))
    if len(labels) > 1:
        return Classes(names, labels)
    name, only = quote(names[0]), quote(str(labels[0]))
    if others := held_out[held_out != labels[0]].tolist():
        raise ValueError(
            f"column {name} has {counted(others.count(others[0]), 'row')} of class "
            f"{quote(str(others[0]))}, and testing on that leaves only {only} to learn from: "
            "a class needs rows in both the training and the test"
        )
    raise ValueError(f"the target, column {name}, is always {only}: {_pick_another()}")
