"""What `fit` is to learn, and from which rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from encogpy.base.arrays import Floats, Indices
from encogpy.base.wording import counted, option
from encogpy.model.features.choosing import ColumnOptions
from encogpy.model.features.decodings import each_column
from encogpy.model.features.targets import Task, note_missing_targets
from encogpy.model.features.tasks import choose_task, is_one_hot, one_hot_labels, target_values
from encogpy.model.features.wild import are_wild
from encogpy.model.scoring.splitting import split_rows, strata
from encogpy.model.weighting import (
    ClassWeights,
    RowWeights,
    read_row_weights,
    weigh_classes,
    weights_column,
)
from encogpy.tables.notes import Notes
from encogpy.tables.pairing import check_indexes, index_of
from encogpy.tables.table import Column, Table, quote


class Problem(NamedTuple):
    """What is to be learned. ``actual`` has a value for every row, but only ``usable`` count.

    ``table`` is the ``given`` one without its rows of zero weight, and ``origins`` has each row's
    number there. ``ignored`` gives the reason for each column that is no input. ``one_hot`` has the
    labels, if the targets are one-hot columns.
    """

    given: Table
    table: Table
    origins: Indices
    targets: list[Column]
    ignored: dict[str, str]
    options: ColumnOptions
    task: Task
    task_reason: str
    actual: NDArray[Any]
    usable: Indices
    one_hot: NDArray[Any] | None
    row_weights: Floats | None

    @property
    def labels(self) -> list[NDArray[Any]]:
        """For a classification, the usable rows' labels in each column of them."""
        actual = self.actual[self.usable]
        if self.one_hot is not None:
            return [self.one_hot[actual.argmax(1)]]
        return each_column(actual) if actual.ndim > 1 else [actual]


class Split(NamedTuple):
    """The numbers of the rows to train on, and of those to test on.

    ``weights`` has one for each training row, all above zero and with a mean of 1.
    """

    train: Indices
    test: Indices
    weights: Floats | None = None


def describe(
    given: Table,
    targets: list[Column],
    ignored: list[str],
    task: Task | None,
    row_weights: RowWeights | None,
    options: ColumnOptions,
    notes: Notes,
) -> Problem:
    table, origins, weights = given, np.arange(len(given)), None
    reasons = dict.fromkeys(ignored, "as asked")
    if row_weights is not None:
        weights = read_row_weights(given, targets, row_weights)
        if column := weights_column(given, row_weights):
            reasons[column.name] = "row weights"
        if not weights.all():
            origins = np.flatnonzero(weights)
            table, weights = given.take(origins), weights[origins]
            targets = [table[column.name] for column in targets]
            notes.add(f"left out {counted(len(given) - len(table), 'row')} of zero weight")
    task, why = (task, "as asked") if task else choose_task(targets, options)
    actual, usable = target_values(targets, task, options)
    note_missing_targets(targets[0], usable, notes)
    if len(usable) < 2:
        raise ValueError(
            f"training needs at least 2 rows with a target, but column {quote(targets[0].name)} "
            f"has {len(usable)}"
        )
    is_hot = task == "classification" and is_one_hot(targets)
    one_hot = one_hot_labels(table, targets) if is_hot else None
    return Problem(
        given,
        table,
        origins,
        targets,
        reasons,
        options,
        task,
        why,
        actual,
        usable,
        one_hot,
        weights,
    )


def hold_out(
    problem: Problem,
    test_fraction: float,
    test_rows: ArrayLike | None,
    random: np.random.Generator,
    notes: Notes,
) -> Split:
    usable = problem.usable
    if test_rows is None:
        classes = strata(problem.labels) if problem.task == "classification" else None
        train, test = (usable[r] for r in split_rows(len(usable), test_fraction, random, classes))
    elif test_fraction:
        raise TypeError("give either test_fraction or test_rows")
    else:
        held = _test_mask(test_rows, problem.given)[problem.origins[usable]]
        train, test = usable[~held], usable[held]
        if len(train) < 2:
            raise ValueError(f"test_rows leaves {counted(len(train), 'row')} to train on")
    if test_fraction and not len(test):
        notes.add("no rows could be held out for testing, since each is needed for its class")
    return Split(train, test)


def without_wild_targets(problem: Problem, split: Split, notes: Notes) -> Split:
    """For a regression. The test rows stay as they are, since a score must hide nothing."""
    train = split.train
    for column, values in zip(problem.targets, problem.actual.T, strict=True):
        if (wild := are_wild(values[train])).any():
            first = int(train[wild.argmax()])
            notes.add(
                f"left out {counted(int(wild.sum()), 'row')} in which {quote(column.name)} lies "
                f"far beyond all the rest, starting with {values[first]:.15g} at "
                f"{column.locate(first)}; {option('target_scaling', 'havlog')} keeps such rows"
            )
            train = train[~wild]
    return split._replace(train=train)


def weigh(
    problem: Problem, split: Split, class_weights: ClassWeights | None, notes: Notes
) -> Split:
    """With one weight for each training row, if any were given."""
    train = split.train
    if problem.row_weights is None and class_weights is None:
        return split
    weights = np.ones(len(train)) if problem.row_weights is None else problem.row_weights[train]
    if class_weights is not None:
        if problem.task == "regression":
            raise ValueError(
                f"class weights need classes, but this is a regression ({problem.task_reason}): "
                f"use {option('row_weights')}, or {option('task', 'classification')}"
            )
        places = np.searchsorted(problem.usable, train)
        weights = weigh_classes(class_weights, problem.labels, places, weights)
    if (count := int(np.count_nonzero(weights))) < 2:
        raise ValueError(f"the class weights leave {counted(count, 'row')} to train on")
    if count < len(train):
        notes.add(f"left out {counted(len(train) - count, 'row')} whose class has zero weight")
    train, weights = train[weights > 0], weights[weights > 0]
    return Split(train, split.test, weights / weights.mean())


def _test_mask(rows: ArrayLike, table: Table) -> NDArray[np.bool_]:
    count, index = len(table), table.pandas_index
    # The labels in frame.index[-100:] need not be the numbers of those rows.
    are_labels = hasattr(rows, "get_loc") and index is not None
    if np.asarray(rows).dtype == np.bool_:
        check_indexes(index, index_of(rows), "the data and test_rows")
    elif are_labels and not np.array_equal(index.get_indexer_for(rows), rows):
        raise ValueError(
            "test_rows takes rows' numbers from 0, and these are labels of a pandas index: "
            "pass the mask frame.index.isin(labels)"
        )
    mask = np.zeros(count, np.bool_)
    try:
        mask[np.asarray(rows) if np.size(rows) else []] = True
    except IndexError as error:
        raise ValueError(f"test_rows must number or mask the {count:,} rows: {error}") from None
    if np.asarray(rows).dtype != np.bool_ and mask.sum() < np.size(rows):
        raise ValueError("test_rows gives a row's number twice; a mask must hold True and False")
    return mask
