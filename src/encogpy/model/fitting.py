"""`fit`: from a table to a trained model in one step."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from encogpy.base import checks
from encogpy.base.wording import counted
from encogpy.data.encoding import Encoding
from encogpy.data.scaling import ScalerChain, Scaling
from encogpy.model.features.choosing import ColumnOptions, Fill
from encogpy.model.features.columns import (
    Columns,
    choose_features,
    load_table,
    names_of,
    with_targets,
)
from encogpy.model.features.inputs import check_size, encode
from encogpy.model.features.targets import (
    Classes,
    Task,
    choose_task,
    learn_target,
    note_missing_targets,
    target_values,
)
from encogpy.model.model import Model
from encogpy.model.recipes.recipe import Recipe, train_network
from encogpy.model.report import Report
from encogpy.model.scoring.evaluation import Evaluation
from encogpy.model.scoring.splitting import split_rows
from encogpy.plan.activations import Activation
from encogpy.tables.cells import DecimalMark, Indices
from encogpy.tables.notes import Notes
from encogpy.tables.pairing import check_indexes, index_of
from encogpy.tables.table import Table, quote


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
    scaling: Scaling | None = None,
    target_scaling: Scaling = "z-score",
    fill: Fill = "mean",
    encoding: Encoding = "one-hot",
    categories: Columns | Mapping[Any, Sequence[Any] | None] = (),
    numbers: Columns = (),
    dates: Columns = (),
    ignore: Columns = (),
    test_fraction: float = 0.0,
    test_rows: ArrayLike | None = None,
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
        A trainer's name, by default "lbfgs", and arguments for it, such as ``learning_rate``,
        ``weight_decay`` or ``class_weights``.
    max_epochs, target_error
        When training stops at the latest. The error is cross-entropy for classes, and the mean
        squared error of the scaled targets for numbers.
    validation_fraction
        The share of the training rows in a validation fold, rounded to one part in so many. With 0,
        the network simply trains until ``max_epochs`` or ``target_error``.
    scaling, target_scaling
        How numbers are scaled: "z-score", "linear" (to -1..1), "havlog" (then z-score) or "none".
        By default an input is z-scored, after havlog if a few of its values dwarf the rest.
    fill
        What a missing number becomes: "mean", "median" or "zero".
    encoding
        How categories become inputs: "one-hot", "binary", "equilateral" or "ordinal".
    categories
        Columns to use as categories, or a dictionary from each to its categories in order.
    numbers, dates
        Columns to use as numbers or as dates, whatever they look like.
    ignore
        Columns to leave out.
    test_fraction, test_rows
        The share of rows to hold out at random and score in ``model.test``, or those rows' numbers
        from 0, or a mask of them.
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
    scaling = scaling and _word(scaling, "scaling", Scaling)
    target_scaling = _word(target_scaling, "target_scaling", Scaling)
    recipe = Recipe(
        None if hidden is None else list(np.atleast_1d(hidden).tolist()),
        activation,
        trainer,
        trainer_options or {},
        None if max_epochs is None else checks.whole_number(max_epochs, "max_epochs"),
        None if target_error is None else checks.number(target_error, "the target error", least=0),
        checks.number(validation_fraction, "the validation fraction", least=0, most=0.5),
    )
    checks.number(test_fraction, "the test fraction", least=0, below=1)
    random = np.random.default_rng(seed and checks.whole_number(seed, "seed", least=0))
    dtype = checks.precision(dtype)
    table = load_table(data, header=header, decimal=decimal, sheet=sheet)
    table, targets = with_targets(table, y, target)
    declared = categories if isinstance(categories, Mapping) else {}
    options = ColumnOptions(
        encoding,
        dict.fromkeys(names_of(table, categories))
        | {table[c].name: v for c, v in declared.items()},
        frozenset(names_of(table, numbers)),
        day_first,
        match_case,
        scaling,
        fill,
        frozenset(names_of(table, dates)),
    )
    task, task_reason = (task, "as asked") if task else choose_task(targets, options)
    actual, usable = target_values(targets, task, options)
    notes = Notes(table.notes)
    note_missing_targets(targets[0], usable, notes)
    if len(usable) < 2:
        raise ValueError(
            f"training needs at least 2 rows with a target, but column {quote(targets[0].name)} "
            f"has {len(usable)}"
        )

    if test_rows is None:
        classes = actual[usable] if task == "classification" else None
        train, test = (usable[r] for r in split_rows(len(usable), test_fraction, random, classes))
    elif test_fraction:
        raise TypeError("give either test_fraction or test_rows")
    else:
        held = _mask(test_rows, table)[usable]
        train, test = usable[~held], usable[held]
        if len(train) < 2:
            raise ValueError(f"test_rows leaves {counted(len(train), 'row')} to train on")
    if test_fraction and not len(test):
        notes.add("no rows could be held out for testing, since each is needed for its class")
    names = [column.name for column in targets]
    output = learn_target(names, task, actual[train], actual[test], target_scaling)
    if isinstance(output, Classes):
        check_size(len(train), len(output.labels), "classes", "use fewer rows or classes")
        output.note_unknown(targets[0], actual[test], notes)
    ideals = output.encode(actual[train]).astype(dtype, copy=False)
    ignored = names_of(table, ignore)
    features, decisions = choose_features(table, targets, ignored, train, options, ideals)
    for feature in features:
        if not scaling and isinstance(getattr(feature, "scaler", None), ScalerChain):
            name = quote(feature.name)
            notes.add(f"column {name} has a few values that dwarf the rest, so havlog scales it")
    columns = [table[feature.name] for feature in features]
    inputs = encode(features, columns, train, dtype, notes)
    network, training, history = train_network(inputs, ideals, task, recipe, random, notes)

    def evaluate(rows: Indices, encoded: Any) -> Evaluation:
        return output.evaluate(actual[rows], output.decode(network.compute(encoded)), rows)

    tested = evaluate(test, encode(features, columns, test, dtype, notes)) if len(test) else None
    report = Report(
        rows=len(table),
        header=table.has_header,
        task=task,
        task_reason=task_reason,
        target=output.names,
        encoding=encoding,
        scaling=scaling or "z-score",
        columns=decisions,
        training=training,
        train=evaluate(train, inputs).to_dict(),
        test=None if tested is None else tested.to_dict(),
        notes=list(notes),
    )
    return Model(
        network, features, output, table.names, table.has_header, decimal, report, history, tested
    )


def _mask(rows: ArrayLike, table: Table) -> NDArray[np.bool_]:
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


def _word(value: object, name: str, words: Any) -> Any:
    return checks.one_of(value, name, *get_args(words))
