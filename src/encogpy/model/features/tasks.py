"""Choosing the task and the target's encoding, from the target columns."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import counted, option
from encogpy.data.scaling import SCALINGS, Scaling
from encogpy.model.features.choosing import ColumnOptions, check_category_count, check_declared
from encogpy.model.features.identifiers import mostly_distinct
from encogpy.model.features.targets import (
    Classes,
    Quantities,
    Target,
    Task,
    numeric_labels,
    quantities,
)
from encogpy.tables import cells
from encogpy.tables.cells import Indices
from encogpy.tables.table import Column, quote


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
    values_recur = counts.sum() >= 2 * len(values)
    if len(values) <= 2 or (len(values) == 3 and values_recur):
        return "classification", f"the target takes only {len(values)} values"
    # Class codes start at 0 or 1 and skip none. So do counts, but their highest values are rare.
    are_consecutive = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    none_is_rare = counts.min() >= max(5, counts.max() / 10)
    if are_consecutive and values_recur and (len(values) <= 10 or none_is_rare):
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
        return quantities(columns)
    if len(columns) > 1:
        raise ValueError(f"a classification takes one target column, not {len(columns)}")
    column = columns[0]
    written_as_numbers = column.texts is None or options.kind(column) == "number"
    spelling_matters = column.holds_strings or cells.zero_padded(column.texts or []).any()
    if written_as_numbers and not spelling_matters and column.given_kind != "date":
        numbers, rows = numeric_labels(column, f"try {option('task', 'regression')}")
        # The labels stay text if they overflow 64 bits, or if 1.1 and 1.10 both occur.
        if numbers.dtype != object and not _has_equal_codes(column):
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


def _has_equal_codes(column: Column) -> bool:
    """Whether two codes in the column are the same number."""
    labels = column.labels(match_case=False)[1]
    codes = cells.captures(r"(-?\d+(?:[.,]\d+)?)", labels)[:, 0]
    written = [code.replace(",", ".") for code in codes if code]
    return len(set(map(Decimal, written))) < len(set(written))


def _pick_another() -> str:
    return f"pick another with {option('target')}"


def learn_target(
    names: list[str], task: Task, values: NDArray[Any], held_out: NDArray[Any], scaling: Scaling
) -> Target:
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
