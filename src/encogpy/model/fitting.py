"""`fit`: from a table to a trained model in one call.

Its steps are to read, describe, split, encode, train and score. Each hands its whole result to the
next, and adds what the user should hear to the one list of notes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from encogpy.base import checks
from encogpy.data.encoding import Encoding
from encogpy.data.scaling import Scaling
from encogpy.model.features.choosing import ColumnOptions, Fill, note_choices
from encogpy.model.features.columns import (
    Columns,
    choose_features,
    load_table,
    names_of,
    with_targets,
)
from encogpy.model.features.description import Feature
from encogpy.model.features.inputs import Preprocessor, check_size
from encogpy.model.features.targets import Target, Task
from encogpy.model.features.tasks import learn_target
from encogpy.model.model import Model
from encogpy.model.problem import Problem, Split, describe, hold_out, weigh, without_wild_targets
from encogpy.model.recipes.plain.training import train_network
from encogpy.model.recipes.recipe import Recipe, Training
from encogpy.model.report import ColumnDecision, Report
from encogpy.model.scoring.evaluation import Evaluation
from encogpy.model.weighting import ClassWeights, RowWeights, target_beside, weights_column
from encogpy.network import BasicNetwork
from encogpy.plan.activations import Activation
from encogpy.tables.cells import DecimalMark, Indices
from encogpy.tables.notes import Notes
from encogpy.tables.table import Table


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
    class_weights: ClassWeights | None = None,
    row_weights: RowWeights | None = None,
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
        The column to predict, by name or number, or several. By default, the last.
    task
        "classification" or "regression".
    hidden
        The sizes of the hidden layers.
    activation
        That of the hidden layers.
    trainer, trainer_options
        A trainer's name, by default "lbfgs", and arguments for it, such as ``learning_rate``
        or ``weight_decay``.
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
    class_weights
        How much the rows of each class count: "balanced", or a dictionary from label to weight.
    row_weights
        How much each row counts: a column, which is then no input, or a number for each row.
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
    task = task and _one_of(task, "task", Task)
    encoding, fill = _one_of(encoding, "encoding", Encoding), _one_of(fill, "fill", Fill)
    scaling = scaling and _one_of(scaling, "scaling", Scaling)
    target_scaling = _one_of(target_scaling, "target_scaling", Scaling)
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
    if column := weights_column(table, row_weights):
        row_weights = column.name  # a number from the end would change with y
    table, targets = with_targets(table, y, target_beside(table, y, target, row_weights))
    notes = Notes(table.notes)
    options = ColumnOptions(
        encoding=encoding,
        categories=_declared_categories(table, categories),
        numbers=frozenset(names_of(table, numbers)),
        dates=frozenset(names_of(table, dates)),
        day_first=day_first,
        match_case=match_case,
        scaling=scaling,
        fill=fill,
    )
    problem = describe(table, targets, names_of(table, ignore), task, row_weights, options, notes)
    split = hold_out(problem, test_fraction, test_rows, random, notes)
    if problem.task == "regression" and target_scaling != "havlog":
        split = without_wild_targets(problem, split, notes)
    split = weigh(problem, split, class_weights, notes)
    encoded = _encode(problem, split, target_scaling, dtype, notes)
    network, training, history = train_network(
        encoded.inputs, encoded.ideals, split.weights, encoded.target, recipe, random, notes
    )
    trained, tested = _score(network, problem, split, encoded)
    report = _report(problem, encoded, training, trained, tested, notes)
    return Model(
        network=network,
        features=encoded.features,
        target=encoded.target,
        column_names=table.names,
        has_header=table.has_header,
        decimal=decimal,
        report=report,
        history=history,
        test=tested,
    )


class _Encoded(NamedTuple):
    """The encodings that the training rows gave, and those rows as the network sees them."""

    target: Target
    features: list[Feature]
    decisions: list[ColumnDecision]
    encode_rows: Callable[[Indices], NDArray[Any]]
    inputs: NDArray[Any]
    ideals: NDArray[Any]


def _declared_categories(table: Table, categories: Any) -> dict[str, Sequence[Any] | None]:
    """By the name of each column of categories, its labels in order if the user gave them."""
    orders = categories if isinstance(categories, Mapping) else {}
    named = {table[column].name: labels for column, labels in orders.items()}
    return dict.fromkeys(names_of(table, categories)) | named


def _encode(
    problem: Problem, split: Split, target_scaling: Scaling, dtype: DTypeLike, notes: Notes
) -> _Encoded:
    table, targets, options = problem.table, problem.targets, problem.options
    actual, held_out = problem.actual[split.train], problem.actual[split.test]
    names = [column.name for column in targets]
    target = learn_target(names, problem.task, actual, held_out, target_scaling, problem.one_hot)
    if problem.task == "classification":
        check_size(len(actual), target.decoding.width, "classes", "use fewer rows or classes")
    target.note_unknown(targets, held_out, notes)
    ideals = target.encode(actual).astype(dtype, copy=False)
    features, decisions = choose_features(
        table, targets, list(problem.ignored), split.train, options
    )
    decisions = [
        replace(d, reason=d.reason and problem.ignored.get(d.name, d.reason)) for d in decisions
    ]
    columns = [table[feature.name] for feature in features]
    note_choices(features, columns, split.train, notes)
    encode_rows = partial(Preprocessor(features).encode, columns, dtype=dtype, notes=notes)
    return _Encoded(target, features, decisions, encode_rows, encode_rows(split.train), ideals)


def _score(
    network: BasicNetwork, problem: Problem, split: Split, encoded: _Encoded
) -> tuple[Evaluation, Evaluation | None]:
    """On the training rows, and on the test rows if there are any."""

    def evaluate(rows: Indices, inputs: NDArray[Any]) -> Evaluation:
        predicted = encoded.target.decode(network.compute(inputs))
        return encoded.target.evaluate(problem.actual[rows], predicted, problem.origins[rows])

    tested = evaluate(split.test, encoded.encode_rows(split.test)) if len(split.test) else None
    return evaluate(split.train, encoded.inputs), tested


def _report(
    problem: Problem,
    encoded: _Encoded,
    training: Training,
    trained: Evaluation,
    tested: Evaluation | None,
    notes: Notes,
) -> Report:
    return Report(
        rows=len(problem.given),
        header=problem.table.has_header,
        task=problem.task,
        task_reason=problem.task_reason,
        target=encoded.target.names,
        encoding=problem.options.encoding,
        scaling=problem.options.scaling or "z-score",
        columns=encoded.decisions,
        training=training,
        train=trained.to_dict(),
        test=None if tested is None else tested.to_dict(),
        notes=list(notes),
        logarithms=encoded.target.logarithms,
    )


def _one_of(value: object, name: str, words: Any) -> Any:
    return checks.one_of(value, name, *get_args(words))
