"""`fit`: from a table to a trained model in one step."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import DTypeLike

from encogpy import checks
from encogpy.data.cells import DecimalMark, Indices
from encogpy.data.encoding import Encoding
from encogpy.data.frames import as_table
from encogpy.data.reading import read_table
from encogpy.data.scaling import Scaling
from encogpy.data.table import Column, Table, column_names, quote
from encogpy.data.wording import counted, option
from encogpy.graph.activations import Activation
from encogpy.model.evaluation import Evaluation
from encogpy.model.features import ColumnOptions, Feature, Fill, learn_feature
from encogpy.model.model import Model, encode
from encogpy.model.recipe import Recipe, train_network
from encogpy.model.report import ColumnDecision, Report
from encogpy.model.splitting import split_rows
from encogpy.model.targets import (
    Task,
    choose_task,
    learn_target,
    note_missing_targets,
    target_values,
)

Columns = str | int | Iterable[str | int]


def fit(
    data: Any,
    y: Any = None,
    *,
    target: Columns | None = None,
    task: Task | None = None,
    hidden: int | Sequence[int] | None = None,
    activation: str | Activation = "tanh",
    trainer: str | None = None,
    trainer_options: Mapping[str, Any] | None = None,
    max_epochs: int | None = None,
    target_error: float | None = None,
    validation_fraction: float = 0.2,
    scaling: Scaling = "z-score",
    target_scaling: Scaling = "z-score",
    fill: Fill = "mean",
    encoding: Encoding = "one-hot",
    categories: Columns | Mapping[Any, Sequence[Any] | None] = (),
    numbers: Columns = (),
    ignore: Columns = (),
    test_fraction: float = 0.0,
    seed: int | None = None,
    dtype: DTypeLike = "float64",
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    match_case: bool | None = None,
) -> Model:
    """Train a network on a table, deciding whatever is not given. Print the model to see what.

    Parameters
    ----------
    data
        A path, a pandas or polars frame, an array, a list of rows or a dictionary of columns.
    y
        The targets, if they are not in ``data``.
    target
        The column to predict, by name or number, or several for a regression. By default, the last.
    task
        "classification" or "regression".
    hidden
        The sizes of the hidden layers.
    activation
        That of the hidden layers.
    trainer, trainer_options
        A trainer's name, such as "rprop", and arguments for it, such as a learning rate.
    max_epochs, target_error
        When training stops at the latest. The error is cross-entropy for classes, and the mean
        squared error of the scaled targets for numbers.
    validation_fraction
        The share of the training rows that guards against overfitting. With 0, the network simply
        trains until ``max_epochs`` or ``target_error``.
    scaling, target_scaling
        How numbers are scaled: "z-score", "linear" (to -1..1), "havlog" (then z-score) or "none".
    fill
        What a missing number becomes: "mean", "median" or "zero".
    encoding
        How categories become inputs: "one-hot", "binary", "equilateral" or "ordinal".
    categories
        Columns to use as categories, or a dictionary from each to its categories in order.
    numbers
        Columns to use as numbers, even if they look like identifiers.
    ignore
        Columns to leave out.
    test_fraction
        The share of rows to hold out and score in ``model.report.test``.
    seed
        Fixes the split and the starting weights.
    dtype
        "float64" or "float32".
    header, decimal, sheet
        How to read a file; see `read_table`.
    day_first
        Whether 01/02/2024 is in February, where no other date in the column shows it.
    match_case
        Whether labels that differ only in case are different labels.
    """
    task = task and _word(task, "task", Task)
    encoding, fill = _word(encoding, "encoding", Encoding), _word(fill, "fill", Fill)
    scaling = _word(scaling, "scaling", Scaling)
    target_scaling = _word(target_scaling, "target_scaling", Scaling)
    recipe = Recipe(
        [int(hidden)] if isinstance(hidden, int | np.integer) else hidden,
        activation,
        trainer,
        trainer_options or {},
        None if max_epochs is None else checks.whole_number(max_epochs, "max_epochs"),
        None if target_error is None else checks.number(target_error, "the target error", least=0),
        checks.number(validation_fraction, "the validation fraction", least=0, below=1),
    )
    checks.number(test_fraction, "the test fraction", least=0, below=1)
    random = np.random.default_rng(seed and checks.whole_number(seed, "seed", least=0))
    dtype = checks.precision(dtype)
    if isinstance(data, str | os.PathLike):
        table = read_table(data, header=header, decimal=decimal, sheet=sheet)
    elif (header, decimal, sheet) == (None, None, None):
        table = as_table(data)
    else:
        raise TypeError("header, decimal and sheet apply only when the data is a path")
    table, targets = _with_targets(table, y, target)
    declared = categories if isinstance(categories, Mapping) else {}
    options = ColumnOptions(
        encoding,
        dict.fromkeys(_names(table, categories)) | {table[c].name: v for c, v in declared.items()},
        frozenset(_names(table, numbers)),
        day_first,
        match_case,
        scaling,
        fill,
    )
    task, task_reason = (task, "as asked") if task else choose_task(targets, options)
    actual, usable = target_values(targets, task, options)
    notes = list(table.notes)
    note_missing_targets(targets[0], usable, notes)
    if len(usable) < 2:
        raise ValueError(
            f"training needs at least 2 rows with a target, but column {quote(targets[0].name)} "
            f"has {len(usable)}"
        )

    classes = actual[usable] if task == "classification" else None
    train, test = (usable[r] for r in split_rows(len(usable), test_fraction, random, classes))
    if test_fraction and not len(test):
        notes.append("no rows could be held out for testing, since each is needed for its class")
    output = learn_target([column.name for column in targets], task, actual[train], target_scaling)
    features, decisions = _choose_features(table, targets, _names(table, ignore), train, options)
    columns = [table[feature.name] for feature in features]
    inputs = encode(features, columns, train, dtype, notes)
    ideals = output.encode(actual[train]).astype(dtype, copy=False)
    network, training, history = train_network(inputs, ideals, task, recipe, random, dtype)

    def evaluate(rows: Indices, encoded: Any) -> Evaluation:
        return output.evaluate(actual[rows], output.decode(network.compute(encoded)))

    tested = evaluate(test, encode(features, columns, test, dtype, notes)) if len(test) else None
    report = Report(
        rows=len(table),
        header=table.has_header,
        task=task,
        task_reason=task_reason,
        target=output.names,
        encoding=encoding,
        scaling=scaling,
        columns=decisions,
        training=training,
        train=evaluate(train, inputs).to_dict(),
        test=None if tested is None else tested.to_dict(),
        notes=notes,
    )
    return Model(
        network, features, output, table.names, table.has_header, decimal, report, history, tested
    )


def _word(value: object, name: str, words: Any) -> Any:
    return checks.one_of(value, name, *get_args(words))


def _names(table: Table, columns: Columns) -> list[str]:
    listed = [columns] if isinstance(columns, str | int | np.integer) else columns
    return list(dict.fromkeys(table[column].name for column in listed))


def _with_targets(table: Table, y: Any, target: Columns | None) -> tuple[Table, list[Column]]:
    """The table with its targets in it, and those columns."""
    if y is None:
        if target is None:
            # Without names, a separator at the end of each line leaves an empty last column.
            filled = [c.name for c in table.columns if table.has_header or not c.is_empty]
            target = filled[-1] if filled else -1
        names = _names(table, target)
        if not names:
            raise ValueError("the list of targets is empty")
        return table, [table[name] for name in names]
    if target is not None or isinstance(y, str):
        raise TypeError("give either the targets as y, or the name of their column as target=")
    given = as_table(y)
    if len(given) != len(table):
        raise ValueError(f"the inputs have {counted(len(table), 'row')}, but y has {len(given):,}")
    wanted = given.names if given.has_header else ["y" * table.has_header] * len(given.columns)
    names = column_names(table.names + wanted)[len(table.columns) :]
    targets = [replace(c, name=name) for c, name in zip(given.columns, names, strict=True)]
    return replace(table, columns=table.columns + targets), targets


def _choose_features(
    table: Table, targets: list[Column], ignored: list[str], rows: Indices, options: ColumnOptions
) -> tuple[list[Feature], list[ColumnDecision]]:
    candidates = [c for c in table.columns if c not in targets and c.name not in ignored]
    if not candidates:
        raise ValueError(
            f"there is no column to learn from besides the target, {quote(targets[0].name)}"
        )
    if len(candidates) == 1 and options.kind(candidates[0]) == "number":
        # A lone count is the x of a curve, not an identifier.
        options = replace(options, numbers=options.numbers | {candidates[0].name})
    learned = {column.name: learn_feature(column, rows, options) for column in candidates}
    features, decisions = [], []
    for column in table.columns:
        feature = learned.get(column.name, "as asked")
        if column in targets:
            decisions.append(ColumnDecision(column.name, "target"))
        elif isinstance(feature, str):
            decisions.append(ColumnDecision(column.name, "left out", reason=feature))
        else:
            features.append(feature)
            missing = column.missing_count(feature.kind)
            decisions.append(ColumnDecision(column.name, feature.kind, feature.width, missing))
    if not features:
        reasons = ", ".join(f"{quote(d.name)} ({d.reason})" for d in decisions[:10] if d.reason)
        raise ValueError(
            f"every input column was left out: {reasons}; "
            f"{option('numbers')} or {option('categories')} keeps one"
        )
    return features, decisions
