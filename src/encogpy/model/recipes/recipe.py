"""The network and the training that `fit` uses: one rule for every table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.base.progress import Progress
from encogpy.base.wording import option
from encogpy.migrations import stored
from encogpy.model.features.targets import Target, Task
from encogpy.model.recipes.tuning import (
    Fold,
    Lesson,
    check_run,
    choose_decay,
    choose_epochs,
    is_light,
    stage_epochs,
)
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.plan.activations import Activation, as_activation, describe
from encogpy.tables.notes import Notes
from encogpy.training.catalogue import TRAINERS
from encogpy.training.history import History
from encogpy.training.supervised.base import SupervisedTrainer

_FEWEST_ROWS_TO_VALIDATE = 20
_SMALL_TABLE_STRENGTH = 0.003  # enough to keep a curve smooth, too little to spoil a truth table
_MAX_EPOCHS = 1000
_SOLVED = 1e-7  # a training error at which nothing is left to learn
_LEAST_SQUARES = ("lm", "br")
_DEFAULTS: dict[str, dict[str, Any]] = {"rprop": {"initial_step": 0.01}}


@dataclass(frozen=True)
class Recipe:
    """The user's word on the network and its training. None leaves a choice to the rule."""

    hidden: Sequence[int] | None = None
    activation: str | Activation = "tanh"
    trainer: str | None = None
    trainer_options: Mapping[str, Any] = field(default_factory=dict)
    max_epochs: int | None = None
    target_error: float | None = None
    validation_fraction: float = 0.2

    @property
    def limits(self) -> tuple[int, float]:
        """The most epochs, and the error at which to stop."""
        target = _SOLVED if self.target_error is None else self.target_error
        return self.max_epochs or _MAX_EPOCHS, target


@stored
@dataclass(frozen=True)
class Training:
    """What the training did. ``epochs`` counts those that led to the final weights."""

    trainer: str
    layers: list[int]
    activation: str
    weight_decay: float
    epochs: int
    stop_reason: str
    validation_rows: int


def train_network(
    inputs: Array,
    ideals: Array,
    weights: Array | None,
    target: Target,
    recipe: Recipe,
    random: np.random.Generator,
    notes: Notes,
) -> tuple[BasicNetwork, Training, History]:
    """Let validation choose L-BFGS's weight decay, or else the epochs; then train on all rows."""
    name = checks.one_of(recipe.trainer or "lbfgs", "trainer", *TRAINERS)
    classify, blocks = target.task == "classification", target.blocks
    make_trainer = _trainer_maker(name, target.task, recipe)
    lesson = Lesson(inputs, ideals, classify, make_trainer, blocks, weights)
    width, outputs = inputs.shape[1], ideals.shape[1]
    hidden = [min(max(4 * (width + outputs), 32), 128)] if recipe.hidden is None else recipe.hidden
    pattern = FeedForwardPattern(
        input_count=width,
        hidden=list(hidden),
        output_count=outputs,
        activation=recipe.activation,
        output_activation=("softmax" if len(blocks) == 1 else "sigmoid") if classify else "linear",
    )
    generate = partial(pattern.generate, seed=int(random.integers(2**32)))
    network = generate(dtype=inputs.dtype)

    # Bayesian regularisation guards against overfitting by itself.
    guarded = recipe.validation_fraction > 0 and name != "br"
    picks_decay = guarded and name == "lbfgs" and "weight_decay" not in recipe.trainer_options
    folds = []
    if guarded and len(inputs) >= _FEWEST_ROWS_TO_VALIDATE:
        folds = lesson.folds(recipe.validation_fraction, len(network.weights), random)
    if folds and picks_decay:
        # The search needs no more than single precision, which is twice as fast.
        scout = generate(dtype=np.float32 if np.abs(ideals).max() < 1e10 else inputs.dtype)
        history, decay = _train_with_best_decay(network, scout, lesson, folds, recipe, notes)
    else:
        folds, (epochs, goal) = folds[:1], recipe.limits
        if folds:
            epochs = choose_epochs(network.clone(), lesson, folds[0], epochs, goal)
        decay = {"weight_decay": _SMALL_TABLE_STRENGTH / len(inputs)} if picks_decay else {}
        history = lesson.trainer(network, slice(None), **decay).run(epochs, goal)
    check_run(history)
    training = Training(
        trainer=name,
        layers=[width, *map(int, hidden), outputs],
        activation=describe(as_activation(recipe.activation)).strip("'\""),
        weight_decay=float({**recipe.trainer_options, **decay}.get("weight_decay", 0)),
        epochs=history.epochs,
        stop_reason=str(history.stop_reason),
        validation_rows=sum(len(fold.held) for fold in folds),
    )
    return network, training, history


def _train_with_best_decay(
    network: BasicNetwork,
    scout: BasicNetwork,
    lesson: Lesson,
    folds: list[Fold],
    recipe: Recipe,
    notes: Notes,
) -> tuple[History, dict[str, float]]:
    """Search with the scout, a twin of the network; then go on from its best, on all the rows."""
    rows, weights = len(lesson.inputs), len(network.weights)
    epochs, target = recipe.limits
    goes_on = recipe.max_epochs is None and recipe.target_error is None
    with Progress(1, "Training") as bar:
        found = choose_decay(scout, lesson, folds, bar)
        learner = scout if goes_on and not is_light(rows, weights) else network
        if goes_on:
            learner.weights, epochs = found.weights, 2 * stage_epochs(rows, weights)
        decay = {"weight_decay": found.strength / rows}
        history = lesson.trainer(learner, slice(None), **decay).run(
            epochs,
            target,
            callback=lambda run: bar.update(0.8 + 0.2 * run.epoch / epochs, "on all the rows"),
        )
    network.weights = learner.weights
    if goes_on:
        errors = np.concatenate([found.history.errors, history.errors])
        history = replace(history, errors=errors, seconds=found.history.seconds + history.seconds)
    if not found.learned:
        notes.add(
            "no pattern in the inputs held on the validation rows, so the predictions say little; "
            f"{option('validation_fraction', 0)} fits the training rows regardless"
        )
    return history, decay


def _trainer_maker(name: str, task: Task, recipe: Recipe) -> Callable[..., SupervisedTrainer]:
    entropy = task == "classification" and name not in _LEAST_SQUARES
    options = {"loss": "cross_entropy" if entropy else "squared_error", **_DEFAULTS.get(name, {})}
    options |= recipe.trainer_options
    if "row_weights" in options:
        raise ValueError("trainer_options cannot pass on row_weights: give them to fit itself")
    if "validation" in options:
        raise ValueError("fit divides the rows itself, so it cannot pass on validation")
    taken = {argument.name for argument in checks.arguments_of(TRAINERS[name])}
    if unknown := options.keys() - taken:
        known = {each.name for kind in TRAINERS.values() for each in checks.arguments_of(kind)}
        checks.no_more_options(TRAINERS[name], dict.fromkeys(sorted(unknown - known)))
        raise TypeError(
            f"the trainer {name} has no {min(unknown).replace('_', ' ')}: "
            f"pick another with {option('trainer')}"
        )

    def make(network: BasicNetwork, inputs: Array, ideals: Array, **more: Any) -> SupervisedTrainer:
        trainer = TRAINERS[name](network, inputs, ideals, **options, **more)
        trainer.logs_divergence = False  # `check_run` reports it
        return trainer

    return make
